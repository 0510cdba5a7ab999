/* A view of bytes that someone else owns. */
#ifndef WATZ_WIRE_BYTES_H
#define WATZ_WIRE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct watz_bytes {
    const uint8_t *data;
    size_t size;
};

#define WATZ_BYTES(data, size) ((struct watz_bytes){(const uint8_t *)(data), (size)})

/* The text without its NUL. */
static inline struct watz_bytes watz_text(const char *text)
{
    return WATZ_BYTES(text, strlen(text));
}

/* Not constant-time: for public values only. */
static inline bool watz_bytes_equal(struct watz_bytes a, struct watz_bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

#endif
