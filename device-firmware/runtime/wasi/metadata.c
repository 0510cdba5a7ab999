/* The fd_* calls on a file's status, size and times, and on a directory's entries. */
#include "runtime/linear_memory.h"
#include "runtime/wasi/wasi.h"

#define ADVICE_COUNT 6U

enum {
    ACCESSED_GIVEN = 1 << 0,
    ACCESSED_NOW = 1 << 1,
    MODIFIED_GIVEN = 1 << 2,
    MODIFIED_NOW = 1 << 3,
    TIME_FLAGS_ALL = (1 << 4) - 1,
};

wasi_errno watz_descriptor_stat(struct watz_descriptor *descriptor, struct wasi_filestat *status)
{
    *status = (struct wasi_filestat){.filetype = descriptor->filetype};
    return descriptor->operations->stat ? descriptor->operations->stat(descriptor, status)
                                        : WASI_SUCCESS;
}

wasi_errno wasi_fd_filestat_get(WATZ_CALLER, uint32_t fd, uint32_t status_at)
{
    struct wasi_filestat status;
    uint8_t *out = watz_app_bytes(status_at, sizeof(status));
    struct watz_descriptor *descriptor;
    wasi_errno error = watz_descriptor_get(fd, WASI_RIGHT_FD_FILESTAT_GET, &descriptor);

    if (error)
        return error;
    if (!out)
        return WASI_EFAULT;
    if (!(error = watz_descriptor_stat(descriptor, &status)))
        memcpy(out, &status, sizeof(status));
    return error;
}

wasi_errno wasi_fd_filestat_set_size(WATZ_CALLER, uint32_t fd, uint64_t size)
{
    struct watz_descriptor *descriptor;
    const wasi_errno error = watz_descriptor_get(fd, WASI_RIGHT_FD_FILESTAT_SET_SIZE, &descriptor);

    if (error)
        return error;
    if (!descriptor->operations->set_size || size > INT64_MAX)
        return WASI_EINVAL;
    return descriptor->operations->set_size(descriptor, size);
}

wasi_errno watz_times_read(uint64_t accessed, uint64_t modified, uint32_t flags,
                           struct watz_times *times)
{
    if (flags & ~(uint32_t)TIME_FLAGS_ALL || (flags & ACCESSED_GIVEN && flags & ACCESSED_NOW) ||
        (flags & MODIFIED_GIVEN && flags & MODIFIED_NOW))
        return WASI_EINVAL;

    const uint64_t now = watz_wall_clock_ns();
    *times = (struct watz_times){
        .set_accessed = flags & (ACCESSED_GIVEN | ACCESSED_NOW),
        .set_modified = flags & (MODIFIED_GIVEN | MODIFIED_NOW),
        .accessed = flags & ACCESSED_NOW ? now : accessed,
        .modified = flags & MODIFIED_NOW ? now : modified,
    };
    return WASI_SUCCESS;
}

wasi_errno wasi_fd_filestat_set_times(WATZ_CALLER, uint32_t fd, uint64_t accessed,
                                      uint64_t modified, uint32_t flags)
{
    struct watz_descriptor *descriptor;
    struct watz_times times;
    wasi_errno error;

    if ((error = watz_descriptor_get(fd, WASI_RIGHT_FD_FILESTAT_SET_TIMES, &descriptor)) ||
        (error = watz_times_read(accessed, modified, flags, &times)))
        return error;
    return descriptor->operations->set_times ? descriptor->operations->set_times(descriptor, &times)
                                             : WASI_EINVAL;
}

/* Either right serves both calls: there is no cheaper way to make only the data last. */
wasi_errno wasi_fd_sync(WATZ_CALLER, uint32_t fd)
{
    struct watz_descriptor *descriptor;
    const wasi_errno error = watz_descriptor_get(fd, 0, &descriptor);

    if (error)
        return error;
    if (!descriptor->operations->sync)
        return WASI_EINVAL;
    if (!(descriptor->rights & (WASI_RIGHT_FD_SYNC | WASI_RIGHT_FD_DATASYNC)))
        return WASI_ENOTCAPABLE;
    return descriptor->operations->sync(descriptor);
}

wasi_errno wasi_fd_advise(WATZ_CALLER, uint32_t fd, uint64_t offset, uint64_t size, uint32_t advice)
{
    struct watz_descriptor *descriptor;
    const wasi_errno error = watz_descriptor_get(fd, WASI_RIGHT_FD_ADVISE, &descriptor);

    if (error)
        return error;
    return advice < ADVICE_COUNT && offset <= INT64_MAX && size <= INT64_MAX ? WASI_SUCCESS
                                                                             : WASI_EINVAL;
}

wasi_errno wasi_fd_allocate(WATZ_CALLER, uint32_t fd, uint64_t offset, uint64_t size)
{
    struct watz_descriptor *descriptor;
    const wasi_errno error = watz_descriptor_get(fd, WASI_RIGHT_FD_ALLOCATE, &descriptor);

    if (error)
        return error;
    if (!descriptor->operations->allocate)
        return WASI_ENOTSUP;
    if (offset > INT64_MAX || size > INT64_MAX || size == 0)
        return WASI_EINVAL;
    if (size > INT64_MAX - offset)
        return WASI_EFBIG;
    return descriptor->operations->allocate(descriptor, offset, size);
}

/* The last entry is cut short, which is how the app learns that there are more. */
static void append(struct watz_listing *listing, const void *data, size_t size)
{
    if (size > listing->capacity - listing->used)
        size = listing->capacity - listing->used;
    memcpy(listing->buffer + listing->used, data, size);
    listing->used += size;
}

bool watz_listing_add(struct watz_listing *listing, uint64_t next, uint64_t inode,
                      enum wasi_filetype filetype, struct watz_bytes name)
{
    const uint64_t head[] = {next, inode, name.size | (uint64_t)filetype << 32};

    append(listing, head, sizeof(head));
    append(listing, name.data, name.size);
    return listing->used < listing->capacity;
}

wasi_errno wasi_fd_readdir(WATZ_CALLER, uint32_t fd, uint32_t buffer_at, uint32_t capacity,
                           uint64_t cookie, uint32_t used_at)
{
    struct watz_listing listing = {watz_app_bytes(buffer_at, capacity), capacity, 0};
    uint8_t *used = watz_app_bytes(used_at, sizeof(uint32_t));
    struct watz_descriptor *descriptor;
    wasi_errno error = watz_descriptor_get(fd, 0, &descriptor);

    if (error)
        return error;
    if (!descriptor->operations->readdir || descriptor->filetype != WASI_FILETYPE_DIRECTORY)
        return WASI_ENOTDIR;
    if (!(descriptor->rights & WASI_RIGHT_FD_READDIR))
        return WASI_ENOTCAPABLE;
    if (!listing.buffer || !used)
        return WASI_EFAULT;
    if (!(error = descriptor->operations->readdir(descriptor, cookie, &listing)))
        watz_store32(used, (uint32_t)listing.used);
    return error;
}
