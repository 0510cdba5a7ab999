/* Follows a path down from a directory, and never above it. */
#include "runtime/volume/directory.h"
#include "runtime/volume/transaction.h"

#define LINKS_MAX 40U

/* What is left of the path lies at the end, so that a link's target can be put before it. */
static struct {
    uint8_t text[2 * VOLUME_PATH_MAX];
    size_t at;
} rest;

static size_t left(void)
{
    return sizeof(rest.text) - rest.at;
}

/* Takes the next name, and the slashes after it. */
static struct watz_bytes take_name(bool *slash)
{
    const uint8_t *start = rest.text + rest.at;
    const uint8_t *end = memchr(start, '/', left());
    const struct watz_bytes name = {start, end ? (size_t)(end - start) : left()};

    for (rest.at += name.size; left() > 0 && rest.text[rest.at] == '/';)
        rest.at++;
    *slash = end != NULL;
    return name;
}

static volume_error put_back_target(uint32_t link, bool slash)
{
    struct volume_status status;
    size_t done;

    VOLUME_TRY(volume_status(link, &status));
    if (status.size + slash > rest.at)
        return VOLUME_ENAMETOOLONG;
    if (slash)
        rest.text[--rest.at] = '/';
    rest.at -= status.size;
    return volume_read(link, 0, rest.text + rest.at, status.size, &done);
}

static volume_error look_up(uint32_t start, struct watz_bytes name, struct volume_place *place)
{
    struct inode directory;

    VOLUME_TRY(step_begin(STEP_READ));
    if (name.size > VOLUME_NAME_MAX)
        return VOLUME_ENAMETOOLONG;
    if (name.size > 2 || memcmp(name.data, "..", name.size) != 0) {
        place->name_size = (uint8_t)name.size;
        memcpy(place->name, name.data, name.size);
        return directory_find(place);
    }
    /* No name at all means that the path or link starts with a slash. */
    if (name.size == 0 || (name.size == 2 && place->directory == start))
        return VOLUME_EPERM;
    VOLUME_TRY(inode_read(place->directory, &directory));
    place->name_size = 0;
    place->inode = name.size == 2 ? directory.is->parent : place->directory;
    place->type = VOLUME_DIRECTORY;
    return VOLUME_OK;
}

volume_error volume_resolve(uint32_t start, struct watz_bytes path, enum volume_follow follow,
                            struct volume_place *place)
{
    if (path.size == 0)
        return VOLUME_ENOENT;
    if (path.size > VOLUME_PATH_MAX)
        return VOLUME_ENAMETOOLONG;
    if (memchr(path.data, '\0', path.size))
        return VOLUME_EINVAL;
    rest.at = sizeof(rest.text) - path.size;
    memcpy(rest.text + rest.at, path.data, path.size);

    place->directory = start;
    for (uint32_t links = 0;;) {
        bool slash;

        VOLUME_TRY(look_up(start, take_name(&slash), place));
        place->wants_directory = slash;

        const bool last = left() == 0;
        if (place->type == VOLUME_SYMLINK &&
            (!last || follow == VOLUME_FOLLOW || (slash && follow == VOLUME_FOLLOW_BEFORE_SLASH))) {
            if (++links > LINKS_MAX)
                return VOLUME_ELOOP;
            VOLUME_TRY(put_back_target(place->inode, slash));
            continue;
        }
        if (place->inode && slash && place->type != VOLUME_DIRECTORY)
            return VOLUME_ENOTDIR;
        if (last)
            return VOLUME_OK;
        if (!place->inode)
            return VOLUME_ENOENT;
        place->directory = place->inode;
    }
}
