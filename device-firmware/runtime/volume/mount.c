/* Opens the volume, and clears away what the last run left: /tmp, and files that had no name. */
#include "runtime/volume/directory.h"
#include "runtime/volume/transaction.h"

#define AFTER_DOTS 2U

static volume_error format(void)
{
    struct volume_place tmp = {.directory = VOLUME_ROOT_INODE, .name_size = 3, .name = "tmp"};
    struct inode inode;

    VOLUME_TRY(step_begin(STEP_GROW));
    /* Number 0 means "none", so it must never be given out. */
    VOLUME_TRY(inode_create(0, VOLUME_FILE, &inode));
    VOLUME_TRY(inode_create(VOLUME_ROOT_INODE, VOLUME_DIRECTORY, &inode));
    inode.is->parent = VOLUME_ROOT_INODE;
    return volume_create(&tmp, VOLUME_DIRECTORY, WATZ_BYTES(NULL, 0));
}

/* Garbage that can't be read must not keep the app from its files. */
static volume_error unless_unreadable(volume_error error)
{
    return error == VOLUME_EIO && !cache_is_broken() ? VOLUME_OK : error;
}

/* All that it needs is read before the first change, so a failure changes nothing. */
static volume_error orphan_entry(struct volume_place *place)
{
    VOLUME_TRY(directory_find(place));
    VOLUME_TRY(inode_unlink(place->inode));
    return directory_unset(place);
}

/* Subdirectories become orphans with all that is in them, so that no depth needs recursion. */
static volume_error orphan_entries(uint32_t directory)
{
    struct volume_listed listed = {.next = AFTER_DOTS};
    struct volume_place place = {.directory = directory};

    for (;;) {
        VOLUME_TRY(directory_list_readable(directory, listed.next, &listed));
        if (!listed.inode)
            return VOLUME_OK;
        place.name_size = listed.name_size;
        memcpy(place.name, listed.name, listed.name_size);
        VOLUME_TRY(step_begin(STEP_CHANGE));
        VOLUME_TRY(unless_unreadable(orphan_entry(&place)));
    }
}

static volume_error empty_directory(uint32_t directory)
{
    struct inode inode;

    /* Twice, so that a read that fails only once leaks nothing. */
    for (uint32_t pass = 0; pass < 2; pass++) {
        VOLUME_TRY(orphan_entries(directory));
        VOLUME_TRY(step_begin(STEP_READ));
        VOLUME_TRY(inode_read(directory, &inode));
        if (inode.is->entries == 0)
            return VOLUME_OK;
    }
    VOLUME_TRY(step_begin(STEP_CHANGE));
    VOLUME_TRY(inode_read(directory, &inode));
    directory_clear(inode);
    return VOLUME_OK;
}

static volume_error clear_orphan(uint32_t orphan)
{
    struct volume_status status;

    VOLUME_TRY(volume_status(orphan, &status));
    if (status.type == VOLUME_DIRECTORY)
        VOLUME_TRY(empty_directory(orphan));
    return inode_reap(orphan);
}

/* An orphan that can't be read stays for the next mount: its block may hold live inodes too. */
static volume_error clear_leftovers(void)
{
    VOLUME_TRY(empty_directory(VOLUME_TMP_INODE));
    for (uint32_t orphan; (orphan = inode_next_orphan());)
        VOLUME_TRY(unless_unreadable(clear_orphan(orphan)));
    return cache_is_broken() ? VOLUME_EIO : VOLUME_OK;
}

volume_error volume_mount(const struct volume_settings *settings)
{
    volume_error error = transaction_open(settings);

    if (error == VOLUME_OK)
        error = settings->root.slot == VOLUME_HOLE ? format() : clear_leftovers();
    if (error == VOLUME_OK)
        transaction_set_quota(settings->quota);
    else
        volume_unmount();
    return error;
}

void volume_unmount(void)
{
    inode_forget_all();
    transaction_close();
}
