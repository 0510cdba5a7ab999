/* What the fd_* calls do on an open file or directory. */
#include "runtime/wasi/files.h"

#define SAME(name) _Static_assert((int)VOLUME_##name == (int)WASI_##name, "errors pass as they are")
SAME(EBUSY);
SAME(EEXIST);
SAME(EFBIG);
SAME(EINVAL);
SAME(EIO);
SAME(EISDIR);
SAME(ELOOP);
SAME(EMFILE);
SAME(EMLINK);
SAME(ENAMETOOLONG);
SAME(ENOENT);
SAME(ENOMEM);
SAME(ENOSPC);
SAME(ENOTDIR);
SAME(ENOTEMPTY);
SAME(EPERM);

_Static_assert(WATZ_DESCRIPTORS_MAX <= VOLUME_HOLDS_MAX, "each descriptor holds its inode");

#define DEVICE 1U

static bool has_moved_files;

void watz_files_note_move(void)
{
    has_moved_files = true;
}

wasi_errno watz_inode_stat(uint32_t inode, struct wasi_filestat *status)
{
    struct volume_status found;
    const volume_error error = volume_status(inode, &found);

    if (!error)
        *status = (struct wasi_filestat){
            .device = DEVICE,
            .inode = inode,
            .filetype = found.type,
            .links = found.links,
            .size = found.size,
            .accessed = found.accessed,
            .modified = found.modified,
            .changed = found.changed,
        };
    return (wasi_errno)error;
}

wasi_errno watz_inode_set_times(uint32_t inode, const struct watz_times *times)
{
    if (!times->set_accessed && !times->set_modified)
        return WASI_SUCCESS;

    const volume_error error =
        volume_set_times(inode, times->set_accessed ? &times->accessed : NULL,
                         times->set_modified ? &times->modified : NULL);
    watz_files_commit_if_due();
    return (wasi_errno)error;
}

static wasi_errno changed(struct watz_descriptor *self, volume_error error)
{
    self->handle |= WATZ_FILE_UNSYNCED;
    watz_files_commit_if_due();
    return (wasi_errno)error;
}

static wasi_errno read_file(struct watz_descriptor *self, uint64_t offset, uint8_t *buffer,
                            size_t size, size_t *done)
{
    return (wasi_errno)volume_read(watz_inode_of(self), offset, buffer, size, done);
}

static wasi_errno write_file(struct watz_descriptor *self, uint64_t offset, const uint8_t *data,
                             size_t size, size_t *done)
{
    return changed(self, volume_write(watz_inode_of(self), offset, WATZ_BYTES(data, size), done));
}

static wasi_errno set_size(struct watz_descriptor *self, uint64_t size)
{
    return changed(self, volume_resize(watz_inode_of(self), size));
}

static wasi_errno allocate(struct watz_descriptor *self, uint64_t offset, uint64_t size)
{
    return changed(self, volume_allocate(watz_inode_of(self), offset, size));
}

/* The pre-opened directory exists before the volume is mounted, so what it can do mounts first. */

static wasi_errno get_status(struct watz_descriptor *self, struct wasi_filestat *status)
{
    const wasi_errno error = watz_files_mount();

    return error ? error : watz_inode_stat(watz_inode_of(self), status);
}

static wasi_errno set_times(struct watz_descriptor *self, const struct watz_times *times)
{
    const wasi_errno error = watz_files_mount();

    return error ? error : watz_inode_set_times(watz_inode_of(self), times);
}

static wasi_errno sync_all(struct watz_descriptor *self)
{
    wasi_errno error = watz_files_mount();

    if (!error && !(error = (wasi_errno)volume_sync()))
        self->handle &= ~WATZ_FILE_UNSYNCED;
    return error;
}

static wasi_errno list(struct watz_descriptor *self, uint64_t cookie, struct watz_listing *listing)
{
    wasi_errno error = watz_files_mount();
    struct volume_listed entry;

    while (!error && !(error = (wasi_errno)volume_list(watz_inode_of(self), cookie, &entry)) &&
           entry.inode &&
           watz_listing_add(listing, entry.next, entry.inode, (enum wasi_filetype)entry.type,
                            WATZ_BYTES(entry.name, entry.name_size)))
        cookie = entry.next;
    return error;
}

static bool outlasts_the_app(const struct watz_descriptor *file)
{
    struct volume_status status;

    if (file->handle & WATZ_FILE_IN_TMP && !has_moved_files)
        return false;
    return volume_status(watz_inode_of(file), &status) != VOLUME_OK || status.links > 0;
}

/* A stop gives no chance to sync, and programs count on a file that they have closed. */
static wasi_errno close_file(struct watz_descriptor *self)
{
    const bool syncs = self->handle & WATZ_FILE_UNSYNCED && outlasts_the_app(self);
    const volume_error error = volume_release(watz_inode_of(self));

    return (wasi_errno)(syncs && !error ? volume_sync() : error);
}

static wasi_errno close_directory(struct watz_descriptor *self)
{
    return self->preopened_as ? WASI_SUCCESS : (wasi_errno)volume_release(watz_inode_of(self));
}

const struct watz_operations watz_file_operations = {
    .pread = read_file,
    .pwrite = write_file,
    .set_size = set_size,
    .allocate = allocate,
    .stat = get_status,
    .set_times = set_times,
    .sync = sync_all,
    .close = close_file,
};

const struct watz_operations watz_directory_operations = {
    .stat = get_status,
    .set_times = set_times,
    .sync = sync_all,
    .readdir = list,
    .close = close_directory,
};
