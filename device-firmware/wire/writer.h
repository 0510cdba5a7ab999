/* Writes CBOR into a fixed buffer. Running out of room sticks, and watz_write_end() reports it. */
#ifndef WATZ_WIRE_WRITER_H
#define WATZ_WIRE_WRITER_H

#include "watz_codes.h"
#include "wire/bytes.h"

struct watz_writer {
    uint8_t *data;
    size_t capacity;
    size_t size;
    bool full;
};

struct watz_writer watz_writer(uint8_t *buffer, size_t capacity);

/* Gives the size that was written, or WATZ_SHORT_BUFFER. */
watz_code watz_write_end(const struct watz_writer *writer, size_t *size);

/* Opens an array of `count` items and writes the first, which is the format version. */
void watz_write_versioned(struct watz_writer *writer, size_t count);

void watz_write_array(struct watz_writer *writer, size_t count);
void watz_write_map(struct watz_writer *writer, size_t pairs);
void watz_write_tag(struct watz_writer *writer, uint64_t tag);
void watz_write_uint(struct watz_writer *writer, uint64_t value);
void watz_write_int(struct watz_writer *writer, int64_t value);
void watz_write_bool(struct watz_writer *writer, bool value);
void watz_write_text(struct watz_writer *writer, struct watz_bytes text);

/* `bytes` may lie further on in the writer's own buffer. */
void watz_write_bytes(struct watz_writer *writer, struct watz_bytes bytes);

/* The head of a byte string, for content that follows from elsewhere. */
void watz_write_bytes_head(struct watz_writer *writer, size_t size);

#endif
