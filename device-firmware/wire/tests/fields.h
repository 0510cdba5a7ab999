/* The `name=value` words of a line of tests/vectors/, in and out. */
#ifndef WATZ_WIRE_TESTS_FIELDS_H
#define WATZ_WIRE_TESTS_FIELDS_H

#include "wire/reader.h"

/* Takes the words that the calls below look in. */
void fields_open(char *words);
void fields_close(void);

size_t field_count(const char *name);

/* Each value has an allocation of just its size, so the sanitizer sees any read past it. */
struct watz_bytes field_at(const char *name, size_t index);
struct watz_bytes field(const char *name);
void field_copy(const char *name, void *out, size_t capacity);
uint64_t number_at(const char *name, size_t index);
uint64_t number(const char *name);

void print_field(const char *name, struct watz_bytes value);
void print_digest(const char *name, const uint8_t *digest);
void print_list(const char *name, struct watz_list list);
void print_number(const char *name, uint64_t value);

#endif
