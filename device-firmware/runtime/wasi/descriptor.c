/* The table, and the calls that concern a descriptor and not what it stands for. */
#include "runtime/lease.h"
#include "runtime/linear_memory.h"
#include "runtime/wasi/wasi.h"

#define FDSTAT_SIZE 24U
#define PRESTAT_SIZE 8U

static struct watz_descriptor table[WATZ_DESCRIPTORS_MAX];

wasi_errno watz_descriptor_get(uint32_t fd, wasi_rights rights, struct watz_descriptor **found)
{
    /* Here too, as files and batched output need not come to the door. */
    watz_lease_keep(0);
    if (fd >= WATZ_DESCRIPTORS_MAX || !table[fd].operations)
        return WASI_EBADF;
    *found = &table[fd];
    return (table[fd].rights & rights) == rights ? WASI_SUCCESS : WASI_ENOTCAPABLE;
}

static uint32_t lowest_free(void)
{
    uint32_t fd = 0;

    while (fd < WATZ_DESCRIPTORS_MAX && table[fd].operations)
        fd++;
    return fd;
}

bool watz_descriptor_has_room(void)
{
    return lowest_free() < WATZ_DESCRIPTORS_MAX;
}

wasi_errno watz_descriptor_add(const struct watz_descriptor *descriptor, uint32_t *fd)
{
    const uint32_t free = lowest_free();

    if (free == WATZ_DESCRIPTORS_MAX)
        return WASI_EMFILE;
    table[free] = *descriptor;
    *fd = free;
    return WASI_SUCCESS;
}

static wasi_errno release(struct watz_descriptor *descriptor)
{
    const wasi_errno error =
        descriptor->operations->close ? descriptor->operations->close(descriptor) : WASI_SUCCESS;

    descriptor->operations = NULL;
    return error;
}

wasi_errno wasi_fd_close(WATZ_CALLER, uint32_t fd)
{
    struct watz_descriptor *descriptor;
    const wasi_errno error = watz_descriptor_get(fd, 0, &descriptor);

    return error ? error : release(descriptor);
}

wasi_errno wasi_fd_renumber(WATZ_CALLER, uint32_t fd, uint32_t new_fd)
{
    struct watz_descriptor *from, *to;
    wasi_errno error;

    if ((error = watz_descriptor_get(fd, 0, &from)) ||
        (error = watz_descriptor_get(new_fd, 0, &to)) || from == to)
        return error;
    release(to);
    *to = *from;
    from->operations = NULL;
    return WASI_SUCCESS;
}

wasi_errno wasi_fd_fdstat_get(WATZ_CALLER, uint32_t fd, uint32_t status_at)
{
    uint8_t *status = watz_app_bytes(status_at, FDSTAT_SIZE);
    struct watz_descriptor *descriptor;
    const wasi_errno error = watz_descriptor_get(fd, 0, &descriptor);

    if (error)
        return error;
    if (!status)
        return WASI_EFAULT;
    watz_store64(status, descriptor->filetype | (uint64_t)descriptor->flags << 16);
    watz_store64(status + 8, descriptor->rights);
    watz_store64(status + 16, descriptor->inherited_rights);
    return WASI_SUCCESS;
}

wasi_errno wasi_fd_fdstat_set_flags(WATZ_CALLER, uint32_t fd, uint32_t flags)
{
    struct watz_descriptor *descriptor;
    const wasi_errno error = watz_descriptor_get(fd, WASI_RIGHT_FD_FDSTAT_SET_FLAGS, &descriptor);

    if (error)
        return error;
    if (flags & ~(uint32_t)WASI_FDFLAGS_ALL)
        return WASI_EINVAL;
    descriptor->flags = (uint16_t)flags;
    return WASI_SUCCESS;
}

wasi_errno wasi_fd_fdstat_set_rights(WATZ_CALLER, uint32_t fd, wasi_rights rights,
                                     wasi_rights inherited)
{
    struct watz_descriptor *descriptor;
    const wasi_errno error = watz_descriptor_get(fd, rights, &descriptor);

    if (error)
        return error;
    if (inherited & ~descriptor->inherited_rights)
        return WASI_ENOTCAPABLE;
    descriptor->rights = rights;
    descriptor->inherited_rights = inherited;
    return WASI_SUCCESS;
}

/* A C library looks for pre-opened folders until it gets EBADF, and exits on any other error. */
static const char *preopened_name(uint32_t fd)
{
    struct watz_descriptor *descriptor;

    return watz_descriptor_get(fd, 0, &descriptor) ? NULL : descriptor->preopened_as;
}

wasi_errno wasi_fd_prestat_get(WATZ_CALLER, uint32_t fd, uint32_t status_at)
{
    uint8_t *status = watz_app_bytes(status_at, PRESTAT_SIZE);
    const char *name = preopened_name(fd);

    if (!name)
        return WASI_EBADF;
    if (!status)
        return WASI_EFAULT;
    watz_store64(status, (uint64_t)strlen(name) << 32);
    return WASI_SUCCESS;
}

wasi_errno wasi_fd_prestat_dir_name(WATZ_CALLER, uint32_t fd, uint32_t name_at, uint32_t capacity)
{
    uint8_t *out = watz_app_bytes(name_at, capacity);
    const char *text = preopened_name(fd);

    if (!text)
        return WASI_EBADF;
    if (!out)
        return WASI_EFAULT;

    const struct watz_bytes name = watz_text(text);
    if (capacity < name.size)
        return WASI_ENAMETOOLONG;
    memcpy(out, name.data, name.size);
    return WASI_SUCCESS;
}
