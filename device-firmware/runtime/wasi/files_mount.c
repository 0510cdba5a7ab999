/* Which volume an app gets, and when it is mounted and synced. */
#include "runtime/app.h"
#include "runtime/door.h"
#include "runtime/lease.h"
#include "runtime/port_storage.h"
#include "runtime/volume/store.h"
#include "runtime/wasi/files.h"

#define CACHE_SHARE_OF_MEMORY 16U
#define CACHE_MIN (512U * 1024)
#define UNSYNCED_NS_MAX 30000000000ULL

static bool has_key, mounted;

static bool is_throw_away(void)
{
    return !watz_is_name(watz_app()->launch.app);
}

/* Only a signed launch record with a higher generation ever empties a volume. */
static watz_code find_root(struct volume_ref *root)
{
    const uint64_t generation = watz_app()->launch.volume_generation;
    struct watz_volume_record record = {.generation = generation};
    watz_code code = is_throw_away() ? WATZ_OK : watz_port_read_record(&record);

    if (code == WATZ_OK && generation < record.generation)
        watz_door_exit(WATZ_LAUNCH_TOO_OLD, 0, "");
    if (code == WATZ_OK && generation > record.generation) {
        record = (struct watz_volume_record){.generation = generation};
        code = watz_port_write_record(&record);
    }
    *root = record.root;
    return code;
}

/* If this fails, mounting does too. */
void watz_files_check_generation(void)
{
    struct volume_ref unused;

    find_root(&unused);
}

volume_error volume_store_anchor(const struct volume_ref *root)
{
    const struct watz_volume_record record = {watz_app()->launch.volume_generation, *root};

    return watz_port_write_record(&record) == WATZ_OK ? VOLUME_OK : VOLUME_EIO;
}

uint64_t volume_store_now(void)
{
    return watz_wall_clock_ns();
}

static watz_code set_key(void)
{
    uint8_t key[WATZ_GCM_KEY_SIZE];
    watz_code code = is_throw_away() ? watz_random(key, sizeof(key)) : watz_port_volume_key(key);

    if (code == WATZ_OK)
        code = watz_port_set_block_key(key);
    watz_wipe(key, sizeof(key));
    has_key = code == WATZ_OK;
    return code;
}

/* All that the app can report is EIO, which would not tell its operator what to do. */
static void explain_once(const char *text)
{
    static bool explained;
    const struct watz_door_header request = {WATZ_DOOR_WRITE, 2, 0, (uint32_t)strlen(text)};

    if (explained)
        return;
    explained = true;
    memcpy(watz_door_payload(), text, request.length);
    watz_door_call(request, 0, NULL);
}

wasi_errno watz_files_mount(void)
{
    if (mounted)
        return WASI_SUCCESS;

    const size_t cache_size = watz_app()->manifest.memory / CACHE_SHARE_OF_MEMORY;
    struct volume_settings settings = {
        .quota = watz_app()->manifest.storage,
        .cache_size = cache_size > CACHE_MIN ? cache_size : CACHE_MIN,
        .throw_away = is_throw_away(),
    };
    if (find_root(&settings.root) != WATZ_OK || (!has_key && set_key() != WATZ_OK)) {
        explain_once("watz: the app's volume is locked, or the board can't read its record\n");
        return WASI_EIO;
    }

    const volume_error error = volume_mount(&settings);
    if (error == VOLUME_EIO)
        explain_once("watz: the app's volume is missing, damaged or an old copy; "
                     "put its latest file back, or reset it\n");
    mounted = error == VOLUME_OK;
    return (wasi_errno)error;
}

void watz_files_commit(void)
{
    if (mounted && volume_unsynced_since())
        volume_sync();
}

uint64_t watz_files_commit_if_due(void)
{
    const uint64_t since = mounted ? volume_unsynced_since() : 0;
    const uint64_t waited = since ? watz_wall_clock_ns() - since : 0;

    if (since && waited < UNSYNCED_NS_MAX)
        return UNSYNCED_NS_MAX - waited;
    watz_files_commit();
    return WATZ_DOOR_FOR_EVER;
}

void watz_files_start(void)
{
    const struct watz_descriptor root = {
        .operations = &watz_directory_operations,
        .handle = VOLUME_ROOT_INODE,
        .rights = WASI_DIRECTORY_RIGHTS,
        .inherited_rights = WASI_DIRECTORY_RIGHTS | WASI_FILE_RIGHTS,
        .preopened_as = "/",
        .filetype = WASI_FILETYPE_DIRECTORY,
    };
    uint32_t fd;

    watz_descriptor_add(&root, &fd);
}

wasi_errno watz_files_finish(void)
{
    watz_lease_let_go();
    return mounted ? (wasi_errno)volume_sync() : WASI_SUCCESS;
}
