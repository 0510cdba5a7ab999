/*
 * The app's descriptor table. The fd_* calls check the descriptor, its rights and every pointer,
 * keep the position, and then call the operations below.
 */
#ifndef WATZ_RUNTIME_WASI_DESCRIPTOR_H
#define WATZ_RUNTIME_WASI_DESCRIPTOR_H

#include "runtime/clock.h"
#include "runtime/imports.h"
#include "runtime/wasi/types.h"
#include "runtime/wasi/vectors.h"
#include "wire/bytes.h"

#define WATZ_DESCRIPTORS_MAX 256U

struct watz_descriptor;

/* A time that is not to be set is left as it is. */
struct watz_times {
    bool set_accessed, set_modified;
    uint64_t accessed, modified;
};

/* The app's buffer for fd_readdir. */
struct watz_listing {
    uint8_t *buffer;
    size_t capacity, used;
};

/* Any may be NULL, and the app then gets the error that fits. */
struct watz_operations {
    /* What has no position: pipes and sockets. poll_oneoff asks Linux about `handle`. */
    wasi_errno (*read)(struct watz_descriptor *self, struct watz_vectors *into, size_t *done);
    wasi_errno (*write)(struct watz_descriptor *self, struct watz_vectors *from, size_t *done);

    /*
     * What has a position, and is always ready: files. These serve fd_read and fd_write too, once
     * for each vector that is not empty. `offset` + `size` is at most INT64_MAX. `*done` starts
     * at 0, and counts even after an error. Appending and seeking use stat(), and a write with a
     * SYNC or DSYNC flag is followed by sync().
     */
    wasi_errno (*pread)(struct watz_descriptor *self, uint64_t offset, uint8_t *buffer, size_t size,
                        size_t *done);
    wasi_errno (*pwrite)(struct watz_descriptor *self, uint64_t offset, const uint8_t *data,
                         size_t size, size_t *done);
    wasi_errno (*set_size)(struct watz_descriptor *self, uint64_t size);
    wasi_errno (*allocate)(struct watz_descriptor *self, uint64_t offset, uint64_t size);

    /* `status` starts as zeroes, but for the descriptor's filetype. */
    wasi_errno (*stat)(struct watz_descriptor *self, struct wasi_filestat *status);
    wasi_errno (*set_times)(struct watz_descriptor *self, const struct watz_times *times);
    wasi_errno (*sync)(struct watz_descriptor *self);

    /* Calls watz_listing_add() for each entry from `cookie` on, for as long as that says true. */
    wasi_errno (*readdir)(struct watz_descriptor *self, uint64_t cookie,
                          struct watz_listing *listing);

    /* The descriptor is gone whatever this returns. */
    wasi_errno (*close)(struct watz_descriptor *self);
};

/* fd_renumber moves descriptors, so keep no pointer to one between calls. */
struct watz_descriptor {
    const struct watz_operations *operations;
    /* These two mean what the operations take them to mean. */
    void *object;
    uint64_t handle;
    uint64_t position;
    wasi_rights rights;
    wasi_rights inherited_rights;
    const char *preopened_as; /* NULL unless it is a pre-opened directory */
    uint16_t flags;
    uint8_t filetype;
};

/* EBADF unless `fd` is open; ENOTCAPABLE unless it has all of `rights`. */
wasi_errno watz_descriptor_get(uint32_t fd, wasi_rights rights, struct watz_descriptor **found);

/* Ask before making something that would have to be undone. */
bool watz_descriptor_has_room(void);

/* Copies it to the lowest free number, or gives EMFILE. */
wasi_errno watz_descriptor_add(const struct watz_descriptor *descriptor, uint32_t *fd);

/* `next` is the cookie of the entry after this one. False once the buffer is full. */
bool watz_listing_add(struct watz_listing *listing, uint64_t next, uint64_t inode,
                      enum wasi_filetype filetype, struct watz_bytes name);

/* Reads the last three arguments of a *_set_times call; EINVAL if its flags conflict. */
wasi_errno watz_times_read(uint64_t accessed, uint64_t modified, uint32_t flags,
                           struct watz_times *times);

/* The file system supplies the following three. */

/* The path_* calls. */
extern const struct watz_imports watz_path_imports;

/* Adds `/`, which becomes descriptor 3. Runs on the app's stack, before any of the app's code. */
void watz_files_start(void);

/* Makes all writes last. Runs once, when the app exits or traps; a stop is like a power cut. */
wasi_errno watz_files_finish(void);

#endif
