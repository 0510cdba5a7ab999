#include "door/sealed_keys.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "key-"

static int open_key(DIR *folder, uint64_t sequence, int flags)
{
    char name[sizeof(PREFIX) + 20];

    snprintf(name, sizeof(name), PREFIX "%" PRIu64, sequence);
    return openat(dirfd(folder), name, flags | O_CLOEXEC | O_NOFOLLOW, 0600);
}

static void remove_older(DIR *folder, uint64_t sequence)
{
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strncmp(entry->d_name, PREFIX, strlen(PREFIX)) == 0 &&
            strtoull(entry->d_name + strlen(PREFIX), NULL, 10) < sequence)
            unlinkat(dirfd(folder), entry->d_name, 0);
}

/* In place: the runtime stores a key only if the one that is there does not open. */
static watz_code store(DIR *folder, const struct watz_door_key *key)
{
    remove_older(folder, key->oldest_sequence);

    const int file = open_key(folder, key->sequence, O_WRONLY | O_CREAT | O_TRUNC);
    const bool is_stored = file >= 0 &&
                           write(file, key->sealed, sizeof(key->sealed)) == sizeof(key->sealed) &&
                           fsync(file) == 0 && fsync(dirfd(folder)) == 0;
    const watz_code failure =
        errno == ENOSPC || errno == EDQUOT ? WATZ_DOOR_STORAGE_FULL : WATZ_FAILED;

    if (file >= 0)
        close(file);
    return is_stored ? WATZ_OK : failure;
}

static watz_code load(DIR *folder, const struct watz_door_key *key, uint8_t *sealed)
{
    const int file = open_key(folder, key->sequence, O_RDONLY);

    if (file < 0)
        return WATZ_FAILED;

    const ssize_t size = read(file, sealed, sizeof(key->sealed));
    close(file);
    return size == sizeof(key->sealed) ? WATZ_OK : WATZ_FAILED;
}

void watz_sealed_keys_serve(const char *folder, struct watz_door_message *message)
{
    struct watz_door_header *header = &message->header;
    const bool loads = header->type == WATZ_DOOR_LOAD_KEY;
    struct watz_door_key key;
    DIR *opened = folder && header->length == sizeof(key) ? opendir(folder) : NULL;

    header->value = WATZ_FAILED;
    if (opened) {
        memcpy(&key, message->payload, sizeof(key));
        header->value = loads ? load(opened, &key, message->payload) : store(opened, &key);
        closedir(opened);
    }
    header->length = loads && header->value == WATZ_OK ? sizeof(key.sealed) : 0;
}
