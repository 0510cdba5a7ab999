/* Giving names to inodes and taking them away. Each call checks first, then changes in one step. */
#include "runtime/volume/directory.h"
#include "runtime/volume/transaction.h"

static volume_error check_target(struct watz_bytes target)
{
    if (target.size == 0)
        return VOLUME_ENOENT;
    if (target.size > VOLUME_PATH_MAX)
        return VOLUME_ENAMETOOLONG;
    if (memchr(target.data, '\0', target.size))
        return VOLUME_EINVAL;
    /* It could never be followed. */
    return target.data[0] == '/' ? VOLUME_EPERM : VOLUME_OK;
}

static volume_error check_vacant(const struct volume_place *place, uint8_t type)
{
    if (place->inode)
        return VOLUME_EEXIST;
    return place->wants_directory && type != VOLUME_DIRECTORY ? VOLUME_ENOENT : VOLUME_OK;
}

volume_error volume_create(struct volume_place *place, enum volume_type type,
                           struct watz_bytes target)
{
    struct inode inode;
    uint32_t number;

    if (type == VOLUME_SYMLINK)
        VOLUME_TRY(check_target(target));
    VOLUME_TRY(check_vacant(place, (uint8_t)type));
    /* So that a refusal seldom leaves behind the bucket that was added for it. */
    VOLUME_TRY(step_begin(STEP_GROW));
    VOLUME_TRY(directory_make_room(place));
    VOLUME_TRY(inode_find_free(&number));

    VOLUME_TRY(step_begin(STEP_GROW));
    VOLUME_TRY(inode_create(number, type, &inode));
    if (type == VOLUME_DIRECTORY)
        inode.is->parent = place->directory;
    if (type == VOLUME_SYMLINK) {
        struct block *block;

        VOLUME_TRY(tree_change(inode.content, 0, false, &block));
        memcpy(block->as.bytes, target.data, target.size);
        inode.is->size = target.size;
    }
    place->inode = number;
    place->type = (uint8_t)type;
    return directory_set(place, number, place->type);
}

volume_error volume_link(const struct volume_place *from, const struct volume_place *to)
{
    struct inode inode;

    if (!from->inode)
        return VOLUME_ENOENT;
    VOLUME_TRY(check_vacant(to, VOLUME_FILE));
    if (from->type == VOLUME_DIRECTORY)
        return VOLUME_EPERM;
    VOLUME_TRY(directory_make_room(to));

    VOLUME_TRY(step_begin(STEP_CHANGE));
    VOLUME_TRY(inode_read(from->inode, &inode));
    if (inode.is->links == UINT32_MAX)
        return VOLUME_EMLINK;
    VOLUME_TRY(directory_set(to, from->inode, from->type));
    inode_touch(inode, false);
    inode.is->links++;
    return VOLUME_OK;
}

/* Whether the place's name may go, for a caller that expects a directory there, or not. */
static volume_error check_removable(const struct volume_place *place, bool directory)
{
    struct inode inode;

    if ((place->type == VOLUME_DIRECTORY) != directory)
        return directory ? VOLUME_ENOTDIR : VOLUME_EISDIR;
    if (place->name_size == 0)
        return VOLUME_EINVAL;
    if (place->inode == VOLUME_TMP_INODE)
        return VOLUME_EBUSY;
    VOLUME_TRY(step_begin(STEP_READ));
    VOLUME_TRY(inode_read(place->inode, &inode));
    return inode.is->entries > 0 ? VOLUME_ENOTEMPTY : VOLUME_OK;
}

volume_error volume_remove(const struct volume_place *place, bool directory)
{
    if (!place->inode)
        return VOLUME_ENOENT;
    VOLUME_TRY(check_removable(place, directory));

    VOLUME_TRY(step_begin(STEP_CHANGE));
    VOLUME_TRY(directory_unset(place));
    VOLUME_TRY(inode_unlink(place->inode));
    return inode_reap(place->inode);
}

static volume_error check_outside(uint32_t directory, uint32_t moved)
{
    while (directory != moved) {
        struct inode inode;

        if (directory == VOLUME_ROOT_INODE)
            return VOLUME_OK;
        VOLUME_TRY(step_begin(STEP_READ));
        VOLUME_TRY(inode_read(directory, &inode));
        if (inode.is->links == 0)
            return VOLUME_ENOENT;
        directory = inode.is->parent;
    }
    return VOLUME_EINVAL;
}

static volume_error check_rename(const struct volume_place *from, const struct volume_place *to)
{
    const bool directory = from->type == VOLUME_DIRECTORY;

    if (from->inode == VOLUME_TMP_INODE)
        return VOLUME_EBUSY;
    if (to->wants_directory && !directory)
        return VOLUME_ENOTDIR;
    if (directory)
        VOLUME_TRY(check_outside(to->directory, from->inode));
    return to->inode ? check_removable(to, directory) : VOLUME_OK;
}

volume_error volume_rename(const struct volume_place *from, const struct volume_place *to)
{
    struct inode moved;

    if (from->name_size == 0 || to->name_size == 0)
        return VOLUME_EBUSY;
    if (!from->inode)
        return VOLUME_ENOENT;
    if (from->inode == to->inode)
        return volume_sync();
    VOLUME_TRY(check_rename(from, to));
    VOLUME_TRY(directory_make_room(to));

    VOLUME_TRY(step_begin(STEP_CHANGE));
    VOLUME_TRY(inode_read(from->inode, &moved));
    /* In this order, as a directory that becomes empty gives up the room that was just made. */
    VOLUME_TRY(directory_set(to, from->inode, from->type));
    VOLUME_TRY(directory_unset(from));
    inode_touch(moved, false);
    if (from->type == VOLUME_DIRECTORY)
        moved.is->parent = to->directory;
    if (to->inode) {
        VOLUME_TRY(inode_unlink(to->inode));
        VOLUME_TRY(inode_reap(to->inode));
    }
    return volume_sync();
}
