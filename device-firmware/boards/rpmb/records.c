/*
 * Records as files of OP-TEE's RPMB file system, one an app, under the PTA's UUID. A record fits
 * one RPMB block, so it is replaced in place, by one authenticated write.
 *
 * Linux carries the frames, and any error that it makes up comes back as the file system's own.
 * So "not found" proves nothing: believing it would reset a volume. Only a listing that
 * succeeds shows that a record is absent.
 */
#include <string.h>
#include <tee/tee_fs.h>
#include <tee/tee_pobj.h>

#include "pta/record.h"

/* No app has this name. It is there because an empty listing is "not found" too. */
#define PLACEHOLDER "."

static struct tee_pobj object_named(const char *name)
{
    return (struct tee_pobj){
        .uuid = WATZ_PTA_UUID,
        .obj_id = (void *)name,
        .obj_id_len = strlen(name),
        .fops = &RECORD_FS,
    };
}

/* A failure removes the file, so it must not be one that holds a record. */
static TEE_Result create(const char *name, const void *data, size_t size)
{
    struct tee_pobj object = object_named(name);
    struct tee_file_handle *file = NULL;
    const TEE_Result result =
        RECORD_FS.create(&object, false, NULL, 0, NULL, 0, data, NULL, size, &file);

    if (result == TEE_SUCCESS)
        RECORD_FS.close(&file);
    return result;
}

static bool is_surely_absent(const char *app)
{
    const TEE_UUID uuid = WATZ_PTA_UUID;
    struct tee_fs_dirent *entry = NULL;
    struct tee_fs_dir *listing = NULL;
    bool found = false;

    if (RECORD_FS.opendir(&uuid, &listing) != TEE_SUCCESS &&
        (create(PLACEHOLDER, NULL, 0) != TEE_SUCCESS ||
         RECORD_FS.opendir(&uuid, &listing) != TEE_SUCCESS))
        return false;
    /* The whole listing is in secure memory by now. */
    while (!found && RECORD_FS.readdir(listing, &entry) == TEE_SUCCESS)
        found = entry->oidlen == strlen(app) && memcmp(entry->oid, app, entry->oidlen) == 0;
    RECORD_FS.closedir(listing);
    return !found;
}

TEE_Result watz_board_read_record(struct watz_record *record)
{
    struct tee_pobj object = object_named(record->app);
    struct tee_file_handle *file = NULL;
    struct watz_record stored;
    size_t size = sizeof(stored);

    if (RECORD_FS.open(&object, NULL, &file) != TEE_SUCCESS)
        return is_surely_absent(record->app) ? TEE_ERROR_ITEM_NOT_FOUND
                                             : TEE_ERROR_STORAGE_NOT_AVAILABLE;

    const TEE_Result result = RECORD_FS.read(file, 0, &stored, NULL, &size);
    RECORD_FS.close(&file);
    if (result != TEE_SUCCESS)
        return TEE_ERROR_STORAGE_NOT_AVAILABLE;
    /* The power was cut between making the file and its first write. */
    if (size == 0)
        return TEE_ERROR_ITEM_NOT_FOUND;
    if (size != sizeof(stored))
        return TEE_ERROR_CORRUPT_OBJECT;
    *record = stored;
    return TEE_SUCCESS;
}

TEE_Result watz_board_write_record(const struct watz_record *record)
{
    struct tee_pobj object = object_named(record->app);
    struct tee_file_handle *file = NULL;

    if (RECORD_FS.open(&object, NULL, &file) != TEE_SUCCESS)
        return is_surely_absent(record->app) ? create(record->app, record, sizeof(*record))
                                             : TEE_ERROR_STORAGE_NOT_AVAILABLE;

    const TEE_Result result = RECORD_FS.write(file, 0, record, NULL, sizeof(*record));
    RECORD_FS.close(&file);
    return result;
}
