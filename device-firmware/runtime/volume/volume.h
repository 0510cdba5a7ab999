/*
 * The protected volume: an encrypted file system that an untrusted store keeps. docs/volume.md
 * describes it. One is mounted at a time. A power cut leaves it as it was between two calls, or
 * between two blocks of a write.
 */
#ifndef WATZ_VOLUME_VOLUME_H
#define WATZ_VOLUME_VOLUME_H

#include "runtime/volume/error.h"
#include "runtime/volume/format.h"

#define VOLUME_NAME_MAX 255U
#define VOLUME_PATH_MAX 4095U
#define VOLUME_FILE_MAX (1ULL << 40)
#define VOLUME_QUOTA_MAX (1ULL << 32)
#define VOLUME_HOLDS_MAX 1024U

/* The numbers are WASI's. */
enum volume_type {
    VOLUME_DIRECTORY = 3,
    VOLUME_FILE = 4,
    VOLUME_SYMLINK = 7,
};

struct volume_settings {
    struct volume_ref root; /* all zeros for a new volume */
    uint64_t quota;         /* bytes */
    size_t cache_size;      /* bytes; taken as needed */
    bool throw_away;        /* never mounted again, so never synced or anchored */
};

/* EIO if the store does not hold the volume of that root. Empties /tmp. */
volume_error volume_mount(const struct volume_settings *settings);

/* Forgets what was not synced. */
void volume_unmount(void);

/* Makes all changes so far durable, and any older copy useless. Free if there are none. */
volume_error volume_sync(void);

/* When the oldest change that is not synced was made; 0 if there is none. */
uint64_t volume_unsynced_since(void);

/* Where a path leads. It holds until the volume next changes. */
struct volume_place {
    uint32_t directory;
    uint32_t inode; /* 0 if the directory has no such name */
    uint8_t type;
    bool wants_directory; /* the path ends with a slash */
    uint8_t name_size;    /* 0 if the path ends with . or .. */
    uint8_t name[VOLUME_NAME_MAX];
};

/* What to do with a symbolic link at the end of a path. */
enum volume_follow {
    VOLUME_FOLLOW,
    VOLUME_FOLLOW_BEFORE_SLASH,
    VOLUME_FOLLOW_NEVER,
};

/* EPERM for a path or link that is absolute, or that leads above `start`. */
volume_error volume_resolve(uint32_t start, struct watz_bytes path, enum volume_follow follow,
                            struct volume_place *place);

/* `target` is for a symbolic link only. Sets the place's inode and type. */
volume_error volume_create(struct volume_place *place, enum volume_type type,
                           struct watz_bytes target);
volume_error volume_link(const struct volume_place *from, const struct volume_place *to);
volume_error volume_remove(const struct volume_place *place, bool directory);
/* Syncs as well. */
volume_error volume_rename(const struct volume_place *from, const struct volume_place *to);

struct volume_listed {
    uint32_t next;  /* the position to go on from; below 2^31 */
    uint32_t inode; /* 0 at the end */
    uint8_t type;
    uint8_t name_size;
    uint8_t name[VOLUME_NAME_MAX];
};

/* Start at 0. Each entry that stays is listed once, whatever else is added or removed meanwhile. */
volume_error volume_list(uint32_t directory, uint64_t position, struct volume_listed *listed);

/* An inode that is held outlives its last name. */
volume_error volume_hold(uint32_t inode);
volume_error volume_release(uint32_t inode);

struct volume_status {
    uint8_t type;
    uint32_t links;
    uint64_t size;
    uint64_t accessed, modified, changed;
};

volume_error volume_status(uint32_t inode, struct volume_status *status);
/* NULL leaves a time as it is. */
volume_error volume_set_times(uint32_t inode, const uint64_t *accessed, const uint64_t *modified);

/* On a file, or to read a link's target. `done` counts what went through before any error. */
volume_error volume_read(uint32_t inode, uint64_t offset, uint8_t *out, size_t size, size_t *done);
volume_error volume_write(uint32_t inode, uint64_t offset, struct watz_bytes data, size_t *done);
volume_error volume_resize(uint32_t inode, uint64_t size);
/* Fills the holes in a range, so that writes to it can't run into the quota. */
volume_error volume_allocate(uint32_t inode, uint64_t offset, uint64_t size);

/* The bytes that count against the quota. */
uint64_t volume_used(void);

#endif
