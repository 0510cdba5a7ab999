/*
 * A strict CBOR cursor: definite lengths, shortest forms, valid UTF-8, no recursion.
 *
 * The first failure sticks, and later reads give zero or an empty view. So a format is read
 * straight through, and nothing that was read may be used until watz_read_end() says WATZ_OK.
 */
#ifndef WATZ_WIRE_READER_H
#define WATZ_WIRE_READER_H

#include "watz_codes.h"
#include "wire/bytes.h"

struct watz_reader {
    struct watz_bytes rest;
    watz_code code;
};

/* The strings of an array that was already checked, still in their encoded form. */
struct watz_list {
    struct watz_bytes encoded;
    size_t count;
};

struct watz_reader watz_reader(struct watz_bytes input);

/* The first failure; left-over bytes are one too. */
watz_code watz_read_end(const struct watz_reader *reader);

/* Fails the reader with WATZ_MALFORMED unless the condition holds. */
void watz_read_require(struct watz_reader *reader, bool condition);

/* Opens an array of `count` items and reads the first, which is the format version. */
void watz_read_versioned(struct watz_reader *reader, size_t count);

size_t watz_read_array(struct watz_reader *reader, size_t min, size_t max);
void watz_read_map(struct watz_reader *reader, size_t pairs);
void watz_read_tag(struct watz_reader *reader, uint64_t tag);
uint64_t watz_read_uint(struct watz_reader *reader);
bool watz_read_bool(struct watz_reader *reader);
struct watz_bytes watz_read_bytes(struct watz_reader *reader, size_t min, size_t max);
struct watz_bytes watz_read_text(struct watz_reader *reader, size_t min, size_t max);

/* A byte string of just this size. */
const uint8_t *watz_read_fixed(struct watz_reader *reader, size_t size);

void watz_expect_int(struct watz_reader *reader, int64_t value);
void watz_expect_text(struct watz_reader *reader, const char *text);

/* An array of strings, each of which `read_item` reads and checks. */
struct watz_list watz_read_list(struct watz_reader *reader, size_t min, size_t max,
                                void (*read_item)(struct watz_reader *reader));

/* Takes the first string off the list; false when there is none. Iterate over a copy. */
bool watz_list_next(struct watz_list *list, struct watz_bytes *item);

bool watz_list_contains(struct watz_list list, struct watz_bytes item);

#endif
