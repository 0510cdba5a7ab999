#include "door/storage.h"

#include "door/sealed_keys.h"
#include "wire/door_storage.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static watz_code code_of(int error)
{
    return error == ENOSPC || error == EDQUOT || error == EFBIG ? WATZ_DOOR_STORAGE_FULL
                                                                : WATZ_FAILED;
}

static int open_in_folder(const struct watz_storage *storage, const char *name, int flags)
{
    char path[PATH_MAX];

    if (!storage->folder ||
        snprintf(path, sizeof(path), "%s/%s", storage->folder, name) >= (int)sizeof(path)) {
        errno = ENOENT;
        return -1;
    }
    return open(path, flags | O_CLOEXEC | O_NOFOLLOW, 0600);
}

static watz_code open_file(struct watz_storage *storage, int flags)
{
    if (storage->file < 0)
        storage->file = open_in_folder(storage, "volume", O_RDWR | flags);
    return storage->file < 0 ? code_of(errno) : WATZ_OK;
}

/* The file may be new. Whoever made the folder has made that last. */
static bool sync_name(const struct watz_storage *storage)
{
    const int folder = open_in_folder(storage, ".", O_RDONLY | O_DIRECTORY);
    const bool synced = folder >= 0 && fsync(folder) == 0;

    if (folder >= 0)
        close(folder);
    return synced;
}

/* A failure is never "full": Linux may have dropped writes that it had accepted. */
static watz_code sync_file(struct watz_storage *storage)
{
    if (fdatasync(storage->file) != 0)
        return WATZ_FAILED;
    if (!storage->name_is_synced)
        storage->name_is_synced = sync_name(storage);
    return storage->name_is_synced ? WATZ_OK : WATZ_FAILED;
}

static watz_code transfer(int file, bool writing, uint8_t *data, size_t size, off_t offset)
{
    while (size > 0) {
        const ssize_t done =
            writing ? pwrite(file, data, size, offset) : pread(file, data, size, offset);

        if (done < 0 && errno == EINTR)
            continue;
        if (done <= 0)
            return done < 0 ? code_of(errno) : WATZ_FAILED;
        data += done;
        offset += done;
        size -= (size_t)done;
    }
    return WATZ_OK;
}

static watz_code transfer_blocks(struct watz_storage *storage, struct watz_door_message *message,
                                 bool writing)
{
    const uint32_t count = message->header.value;
    uint8_t *blocks = message->payload + (writing ? WATZ_DOOR_SLOT_LIST_SIZE : 0);
    uint32_t slots[WATZ_DOOR_BATCH];

    if (count > WATZ_DOOR_BATCH ||
        message->header.length != sizeof(slots) + (writing ? count * WATZ_DOOR_BLOCK_SIZE : 0))
        return WATZ_BAD_ARGUMENT;
    memcpy(slots, message->payload, sizeof(slots));
    for (uint32_t i = 0; i < count; i++)
        if (slots[i] >= WATZ_DOOR_SLOTS_MAX)
            return WATZ_BAD_ARGUMENT;

    watz_code code = open_file(storage, 0);
    for (uint32_t first = 0, end; first < count && code == WATZ_OK; first = end) {
        for (end = first + 1; end < count && slots[end] == slots[end - 1] + 1;)
            end++;
        code = transfer(storage->file, writing, blocks + first * WATZ_DOOR_BLOCK_SIZE,
                        (end - first) * WATZ_DOOR_BLOCK_SIZE,
                        (off_t)slots[first] * WATZ_DOOR_BLOCK_SIZE);
    }
    return code;
}

static watz_code resize(struct watz_storage *storage, uint32_t slots)
{
    const off_t size = (off_t)slots * WATZ_DOOR_BLOCK_SIZE;
    struct stat before;
    int error = 0;

    if (slots > WATZ_DOOR_SLOTS_MAX)
        return WATZ_BAD_ARGUMENT;

    const watz_code code = open_file(storage, O_CREAT);
    if (code != WATZ_OK)
        return code;
    if (fstat(storage->file, &before) != 0 ||
        (size < before.st_size && ftruncate(storage->file, size) != 0))
        return WATZ_FAILED;
    if (size > storage->reserved)
        do
            error = posix_fallocate(storage->file, storage->reserved, size - storage->reserved);
        while (error == EINTR);
    if (!error) {
        storage->reserved = size;
        return WATZ_OK;
    }
    /* Give back the part that did fit, which others on a full disk need more. */
    if (size > before.st_size && ftruncate(storage->file, before.st_size) != 0)
        return WATZ_FAILED;
    return code_of(error);
}

static watz_code dispatch(struct watz_storage *storage, struct watz_door_message *message)
{
    watz_code code;

    switch (message->header.type) {
    case WATZ_DOOR_READ_BLOCKS:
        return transfer_blocks(storage, message, false);
    case WATZ_DOOR_WRITE_BLOCKS:
        return transfer_blocks(storage, message, true);
    case WATZ_DOOR_WRITE_BLOCKS_AND_SYNC:
        code = transfer_blocks(storage, message, true);
        return code == WATZ_OK ? sync_file(storage) : code;
    case WATZ_DOOR_RESIZE_VOLUME:
        return resize(storage, message->header.value);
    default:
        return WATZ_BAD_ARGUMENT;
    }
}

void watz_storage_open(struct watz_storage *storage, const char *folder)
{
    *storage = (struct watz_storage){.folder = folder, .file = -1};
}

void watz_storage_serve(struct watz_storage *storage, struct watz_door_message *message)
{
    struct watz_door_header *header = &message->header;

    if (header->type == WATZ_DOOR_STORE_KEY || header->type == WATZ_DOOR_LOAD_KEY) {
        watz_sealed_keys_serve(storage->folder, message);
        return;
    }

    const watz_code code = dispatch(storage, message);
    const bool has_blocks = code == WATZ_OK && header->type == WATZ_DOOR_READ_BLOCKS;

    header->length = has_blocks ? header->value * WATZ_DOOR_BLOCK_SIZE : 0;
    header->value = code;
}

void watz_storage_close(struct watz_storage *storage)
{
    if (storage->file >= 0)
        close(storage->file);
    watz_storage_open(storage, NULL);
}
