/* Turns a `down/chunk` into its part of the bundle. */
#ifndef WATZD_UNPACK_H
#define WATZD_UNPACK_H

#include "wire/mqtt.h"

/*
 * False unless the frame gives just `size` bytes that match its checksum. A delta's base is read
 * from the store, so a base that is missing or damaged fails in the same way.
 */
bool unpack_chunk(const struct watz_chunk *chunk, uint8_t *out, size_t size);

#endif
