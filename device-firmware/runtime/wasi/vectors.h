/* An app's list of buffers, as fd_read and its like take it. */
#ifndef WATZ_RUNTIME_WASI_VECTORS_H
#define WATZ_RUNTIME_WASI_VECTORS_H

#include "runtime/wasi/types.h"

#include <stdbool.h>
#include <stddef.h>

/* A cursor: the calls below use it up. */
struct watz_vectors {
    const uint8_t *next;
    uint32_t count;
    uint8_t *buffer; /* what is left of the current one */
    size_t buffer_size;
    size_t size; /* bytes left in all; at most INT32_MAX */
};

/* Checks the list and every buffer in it. */
wasi_errno watz_vectors_open(uint32_t list_at, uint32_t count, struct watz_vectors *vectors);

/* Takes up to `most` bytes that lie together, and returns their number; 0 only at the end. */
size_t watz_vectors_take(struct watz_vectors *vectors, size_t most, uint8_t **piece);

/* Each returns how many bytes it copied. */
size_t watz_vectors_gather(struct watz_vectors *from, uint8_t *out, size_t capacity);
size_t watz_vectors_scatter(struct watz_vectors *into, const uint8_t *data, size_t size);

#endif
