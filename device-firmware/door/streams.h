/*
 * Blocking I/O on descriptors that other processes may share, so their flags are left alone.
 * Each wait ends with WATZ_STOPPED as soon as `stop_fd` is readable.
 */
#ifndef WATZ_DOOR_STREAMS_H
#define WATZ_DOOR_STREAMS_H

#include "watz_codes.h"
#include "wire/bytes.h"

/* Gives at least one byte, or none at the end of the stream. */
watz_code watz_stream_read(int fd, int stop_fd, uint8_t *out, size_t capacity, size_t *size);

/* Writes all of it. */
watz_code watz_stream_write(int fd, int stop_fd, struct watz_bytes bytes);

#endif
