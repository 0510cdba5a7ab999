/* The path_* calls. Each path starts at a directory descriptor, and can't lead out of it. */
#include "runtime/linear_memory.h"
#include "runtime/wasi/files.h"

#define LOOKUP_FOLLOWS 1U

enum {
    OPEN_CREATE = 1 << 0,
    OPEN_DIRECTORY = 1 << 1,
    OPEN_EXCLUSIVE = 1 << 2,
    OPEN_TRUNCATE = 1 << 3,
    OPEN_FLAGS_ALL = (1 << 4) - 1,
};

struct path {
    uint32_t fd, at, size;
};

static enum volume_follow follow_of(uint32_t lookup_flags)
{
    return lookup_flags & LOOKUP_FOLLOWS ? VOLUME_FOLLOW : VOLUME_FOLLOW_BEFORE_SLASH;
}

static wasi_errno resolve(struct path path, wasi_rights rights, enum volume_follow follow,
                          struct volume_place *place)
{
    const uint8_t *text = watz_app_bytes(path.at, path.size);
    struct watz_descriptor *start;
    wasi_errno error = watz_descriptor_get(path.fd, 0, &start);

    if (error)
        return error;
    if (start->operations != &watz_directory_operations)
        return WASI_ENOTDIR;
    if ((start->rights & rights) != rights)
        return WASI_ENOTCAPABLE;
    if (!text)
        return WASI_EFAULT;
    if ((error = watz_files_mount()))
        return error;
    return (wasi_errno)volume_resolve(watz_inode_of(start), WATZ_BYTES(text, path.size), follow,
                                      place);
}

static wasi_errno resolve_existing(struct path path, wasi_rights rights, enum volume_follow follow,
                                   struct volume_place *place)
{
    const wasi_errno error = resolve(path, rights, follow, place);

    return error || place->inode ? error : WASI_ENOENT;
}

static wasi_errno changed(volume_error error)
{
    watz_files_commit_if_due();
    return (wasi_errno)error;
}

/* Leaves a file or directory at the place, in the state that the flags ask for. */
static wasi_errno prepare(struct volume_place *place, uint32_t flags, bool writes, bool *is_changed)
{
    if (!place->inode) {
        if (!(flags & OPEN_CREATE))
            return WASI_ENOENT;
        if (place->wants_directory)
            return WASI_EISDIR;
        *is_changed = true;
        return changed(volume_create(place, VOLUME_FILE, WATZ_BYTES(NULL, 0)));
    }
    if (flags & OPEN_CREATE && flags & OPEN_EXCLUSIVE)
        return WASI_EEXIST;
    if (place->type == VOLUME_DIRECTORY)
        return writes || flags & (OPEN_CREATE | OPEN_TRUNCATE) ? WASI_EISDIR : WASI_SUCCESS;
    if (flags & OPEN_DIRECTORY)
        return WASI_ENOTDIR;
    if (place->type == VOLUME_SYMLINK)
        return WASI_ELOOP;
    *is_changed = flags & OPEN_TRUNCATE;
    return *is_changed ? changed(volume_resize(place->inode, 0)) : WASI_SUCCESS;
}

static wasi_errno path_open(WATZ_CALLER, uint32_t fd, uint32_t lookup_flags, uint32_t path_at,
                            uint32_t path_size, uint32_t flags, wasi_rights rights,
                            wasi_rights inherited_rights, uint32_t fd_flags, uint32_t opened_at)
{
    const bool exclusive = flags & OPEN_CREATE && flags & OPEN_EXCLUSIVE;
    const wasi_rights needed = WASI_RIGHT_PATH_OPEN |
                               (flags & OPEN_CREATE ? WASI_RIGHT_PATH_CREATE_FILE : 0) |
                               (flags & OPEN_TRUNCATE ? WASI_RIGHT_PATH_FILESTAT_SET_SIZE : 0);
    uint8_t *opened_out = watz_app_bytes(opened_at, sizeof(uint32_t));
    struct watz_descriptor *start;
    struct volume_place place;
    bool is_changed = false;
    wasi_errno error;

    if ((error = resolve((struct path){fd, path_at, path_size}, needed,
                         exclusive ? VOLUME_FOLLOW_NEVER : follow_of(lookup_flags), &place)) ||
        (error = watz_descriptor_get(fd, 0, &start)))
        return error;
    if (!opened_out)
        return WASI_EFAULT;
    if (flags & ~(uint32_t)OPEN_FLAGS_ALL || fd_flags & ~(uint32_t)WASI_FDFLAGS_ALL ||
        (flags & OPEN_CREATE && flags & OPEN_DIRECTORY))
        return WASI_EINVAL;
    /* Libraries ask for all the other rights in case they are needed, and make do with fewer. */
    if (rights & (WASI_RIGHT_FD_READ | WASI_RIGHT_FD_WRITE) & ~start->inherited_rights &&
        place.type != VOLUME_DIRECTORY)
        return WASI_ENOTCAPABLE;
    if (!watz_descriptor_has_room())
        return WASI_EMFILE;
    if ((error = prepare(&place, flags, rights & WASI_RIGHT_FD_WRITE, &is_changed)) ||
        (error = (wasi_errno)volume_hold(place.inode)))
        return error;

    const bool directory = place.type == VOLUME_DIRECTORY;
    /* Go leaves this right out when it opens a directory, and then truncates files in it. */
    if (directory && rights & WASI_RIGHT_PATH_CREATE_FILE)
        rights |= WASI_RIGHT_PATH_FILESTAT_SET_SIZE;

    const struct watz_descriptor descriptor = {
        .operations = directory ? &watz_directory_operations : &watz_file_operations,
        .handle = place.inode | (is_changed ? WATZ_FILE_UNSYNCED : 0) |
                  (place.directory == VOLUME_TMP_INODE ? WATZ_FILE_IN_TMP : 0),
        .rights = rights & start->inherited_rights &
                  (directory ? WASI_DIRECTORY_RIGHTS : WASI_FILE_RIGHTS),
        .inherited_rights = inherited_rights & start->inherited_rights,
        .flags = (uint16_t)fd_flags,
        .filetype = place.type,
    };
    uint32_t opened = 0;
    error = watz_descriptor_add(&descriptor, &opened);
    watz_store32(opened_out, opened);
    return error;
}

static wasi_errno path_create_directory(WATZ_CALLER, uint32_t fd, uint32_t at, uint32_t size)
{
    struct volume_place place;
    const wasi_errno error = resolve((struct path){fd, at, size}, WASI_RIGHT_PATH_CREATE_DIRECTORY,
                                     VOLUME_FOLLOW_NEVER, &place);

    return error ? error : changed(volume_create(&place, VOLUME_DIRECTORY, WATZ_BYTES(NULL, 0)));
}

static wasi_errno path_remove_directory(WATZ_CALLER, uint32_t fd, uint32_t at, uint32_t size)
{
    struct volume_place place;
    const wasi_errno error = resolve((struct path){fd, at, size}, WASI_RIGHT_PATH_REMOVE_DIRECTORY,
                                     VOLUME_FOLLOW_NEVER, &place);

    return error ? error : changed(volume_remove(&place, true));
}

static wasi_errno path_unlink_file(WATZ_CALLER, uint32_t fd, uint32_t at, uint32_t size)
{
    struct volume_place place;
    const wasi_errno error = resolve((struct path){fd, at, size}, WASI_RIGHT_PATH_UNLINK_FILE,
                                     VOLUME_FOLLOW_NEVER, &place);

    return error ? error : changed(volume_remove(&place, false));
}

static wasi_errno path_filestat_get(WATZ_CALLER, uint32_t fd, uint32_t lookup_flags, uint32_t at,
                                    uint32_t size, uint32_t status_at)
{
    struct wasi_filestat status;
    uint8_t *out = watz_app_bytes(status_at, sizeof(status));
    struct volume_place place;
    wasi_errno error = resolve_existing((struct path){fd, at, size}, WASI_RIGHT_PATH_FILESTAT_GET,
                                        follow_of(lookup_flags), &place);

    if (error)
        return error;
    if (!out)
        return WASI_EFAULT;
    if (!(error = watz_inode_stat(place.inode, &status)))
        memcpy(out, &status, sizeof(status));
    return error;
}

static wasi_errno path_filestat_set_times(WATZ_CALLER, uint32_t fd, uint32_t lookup_flags,
                                          uint32_t at, uint32_t size, uint64_t accessed,
                                          uint64_t modified, uint32_t flags)
{
    struct volume_place place;
    struct watz_times times;
    wasi_errno error;

    if ((error = resolve_existing((struct path){fd, at, size}, WASI_RIGHT_PATH_FILESTAT_SET_TIMES,
                                  follow_of(lookup_flags), &place)) ||
        (error = watz_times_read(accessed, modified, flags, &times)))
        return error;
    return watz_inode_set_times(place.inode, &times);
}

static wasi_errno path_link(WATZ_CALLER, uint32_t fd, uint32_t lookup_flags, uint32_t at,
                            uint32_t size, uint32_t new_fd, uint32_t new_at, uint32_t new_size)
{
    struct volume_place from, to;
    wasi_errno error;

    if ((error = resolve_existing((struct path){fd, at, size}, WASI_RIGHT_PATH_LINK_SOURCE,
                                  follow_of(lookup_flags), &from)) ||
        (error = resolve((struct path){new_fd, new_at, new_size}, WASI_RIGHT_PATH_LINK_TARGET,
                         VOLUME_FOLLOW_NEVER, &to)))
        return error;
    if (from.directory != to.directory)
        watz_files_note_move();
    return changed(volume_link(&from, &to));
}

static wasi_errno path_rename(WATZ_CALLER, uint32_t fd, uint32_t at, uint32_t size, uint32_t new_fd,
                              uint32_t new_at, uint32_t new_size)
{
    struct volume_place from, to;
    wasi_errno error;

    if ((error = resolve((struct path){fd, at, size}, WASI_RIGHT_PATH_RENAME_SOURCE,
                         VOLUME_FOLLOW_NEVER, &from)) ||
        (error = resolve((struct path){new_fd, new_at, new_size}, WASI_RIGHT_PATH_RENAME_TARGET,
                         VOLUME_FOLLOW_NEVER, &to)))
        return error;
    if (from.directory != to.directory)
        watz_files_note_move();
    return (wasi_errno)volume_rename(&from, &to);
}

static wasi_errno path_symlink(WATZ_CALLER, uint32_t target_at, uint32_t target_size, uint32_t fd,
                               uint32_t at, uint32_t size)
{
    const uint8_t *target = watz_app_bytes(target_at, target_size);
    struct volume_place place;
    const wasi_errno error =
        resolve((struct path){fd, at, size}, WASI_RIGHT_PATH_SYMLINK, VOLUME_FOLLOW_NEVER, &place);

    if (error)
        return error;
    if (!target)
        return WASI_EFAULT;
    return changed(volume_create(&place, VOLUME_SYMLINK, WATZ_BYTES(target, target_size)));
}

/* As in POSIX, a target that does not fit is cut short. */
static wasi_errno path_readlink(WATZ_CALLER, uint32_t fd, uint32_t at, uint32_t size,
                                uint32_t buffer_at, uint32_t capacity, uint32_t used_at)
{
    uint8_t *buffer = watz_app_bytes(buffer_at, capacity);
    uint8_t *used = watz_app_bytes(used_at, sizeof(uint32_t));
    struct volume_place place;
    size_t done;
    wasi_errno error = resolve_existing((struct path){fd, at, size}, WASI_RIGHT_PATH_READLINK,
                                        VOLUME_FOLLOW_BEFORE_SLASH, &place);

    if (error)
        return error;
    if (!buffer || !used)
        return WASI_EFAULT;
    if (place.type != VOLUME_SYMLINK)
        return WASI_EINVAL;
    if (!(error = (wasi_errno)volume_read(place.inode, 0, buffer, capacity, &done)))
        watz_store32(used, (uint32_t)done);
    return error;
}

#define CALL(name, signature) WATZ_IMPORT(#name, name, signature)

static NativeSymbol symbols[] = {
    CALL(path_create_directory, "(iii)i"),
    CALL(path_filestat_get, "(iiiii)i"),
    CALL(path_filestat_set_times, "(iiiiIIi)i"),
    CALL(path_link, "(iiiiiii)i"),
    CALL(path_open, "(iiiiiIIii)i"),
    CALL(path_readlink, "(iiiiii)i"),
    CALL(path_remove_directory, "(iii)i"),
    CALL(path_rename, "(iiiiii)i"),
    CALL(path_symlink, "(iiiii)i"),
    CALL(path_unlink_file, "(iii)i"),
};

const struct watz_imports watz_path_imports = WATZ_IMPORTS("wasi_snapshot_preview1", symbols);
