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

/* Subdirectories become orphans with all that is in them, so that no depth needs recursion. */
static volume_error orphan_entries(uint32_t directory)
{
    struct volume_listed listed = {.next = AFTER_DOTS};
    struct volume_place place = {.directory = directory};

    for (;;) {
        VOLUME_TRY(volume_list(directory, listed.next, &listed));
        if (!listed.inode)
            return VOLUME_OK;
        place.name_size = listed.name_size;
        memcpy(place.name, listed.name, listed.name_size);
        VOLUME_TRY(step_begin(STEP_CHANGE));
        VOLUME_TRY(directory_unset(&place));
        VOLUME_TRY(inode_unlink(listed.inode));
    }
}

static volume_error clear_leftovers(void)
{
    VOLUME_TRY(orphan_entries(VOLUME_TMP_INODE));
    for (;;) {
        struct volume_status status;
        uint32_t orphan;

        VOLUME_TRY(inode_find_orphan(&orphan));
        if (!orphan)
            return VOLUME_OK;
        VOLUME_TRY(volume_status(orphan, &status));
        if (status.type == VOLUME_DIRECTORY)
            VOLUME_TRY(orphan_entries(orphan));
        VOLUME_TRY(inode_reap(orphan));
    }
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
