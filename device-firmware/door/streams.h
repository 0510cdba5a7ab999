/*
 * I/O on descriptors that other processes may share, so their flags are left alone.
 * Each wait ends with WATZ_STOPPED as soon as `stop_fd` is readable.
 */
#ifndef WATZ_DOOR_STREAMS_H
#define WATZ_DOOR_STREAMS_H

#include "watz_codes.h"
#include "wire/bytes.h"

/* The reply's value for an `errno`. */
watz_code watz_error_code(int error);

/* `events` are poll()'s. With WATZ_DOOR_NO_WAIT in `flags`, not being ready is EAGAIN. */
watz_code watz_stream_wait(int fd, short events, int stop_fd, uint32_t flags);

/* Gives at least one byte, or none at the end of the stream. */
watz_code watz_stream_read(int fd, int stop_fd, uint32_t flags, uint8_t *out, size_t capacity,
                           size_t *size);

/* Writes all of it. After a stop, it writes what needs no waiting. */
watz_code watz_stream_write(int fd, int stop_fd, struct watz_bytes bytes);

/* Opens a regular file, a FIFO or a character device for reading, without waiting for a writer. */
watz_code watz_stream_open(const char *path, int *fd);

#endif
