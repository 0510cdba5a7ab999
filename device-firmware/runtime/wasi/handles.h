/* Descriptors that stand for something in Linux: the standard streams, named streams, sockets. */
#ifndef WATZ_RUNTIME_WASI_HANDLES_H
#define WATZ_RUNTIME_WASI_HANDLES_H

#include "runtime/door.h"
#include "runtime/wasi/descriptor.h"

#define WATZ_TRANSFER_MAX 65536U
#define WATZ_HANDLE_RIGHTS                                                                         \
    (WASI_RIGHT_FD_FILESTAT_GET | WASI_RIGHT_FD_FDSTAT_SET_FLAGS | WASI_RIGHT_POLL_FD_READWRITE)

/* As watz_door_call(). An error that Linux could not honestly report becomes EIO. */
wasi_errno watz_handle_call(struct watz_door_header request, size_t reply_max,
                            struct watz_bytes *reply);

/* WATZ_DOOR_NO_WAIT if the descriptor does not block, or else 0. */
uint32_t watz_handle_waiting(const struct watz_descriptor *descriptor);

/* Finds a free handle, or gives EMFILE. Nothing is held until watz_handle_add(). */
wasi_errno watz_handle_choose(struct watz_descriptor *descriptor);

/* Once Linux has made the handle. Writes the descriptor's number to `fd_out`. */
void watz_handle_add(const struct watz_descriptor *descriptor, uint8_t *fd_out);

/* Chooses a handle, has Linux make it from `name`, and adds it. */
wasi_errno watz_handle_open(enum watz_door_type type, struct watz_bytes name,
                            struct watz_descriptor *descriptor, uint8_t *fd_out);

/* One request. `flags` are the door's; `*is_cut` tells that a datagram did not fit. */
wasi_errno watz_handle_receive(struct watz_descriptor *self, struct watz_vectors *into,
                               uint32_t flags, size_t *done, bool *is_cut);

/* Two of struct watz_operations. */
wasi_errno watz_handle_read(struct watz_descriptor *self, struct watz_vectors *into, size_t *done);
wasi_errno watz_handle_close(struct watz_descriptor *self);

#endif
