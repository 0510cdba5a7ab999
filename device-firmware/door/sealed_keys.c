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

static int open_key(int folder, uint64_t sequence, int flags)
{
    char name[sizeof(PREFIX) + 20];

    snprintf(name, sizeof(name), PREFIX "%" PRIu64, sequence);
    return openat(folder, name, flags | O_CLOEXEC | O_NOFOLLOW, 0600);
}

static void remove_older(int folder, uint64_t sequence)
{
    struct dirent **entries;
    const int count = scandirat(folder, ".", &entries, NULL, NULL);

    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;

        if (strncmp(name, PREFIX, strlen(PREFIX)) == 0 &&
            strtoull(name + strlen(PREFIX), NULL, 10) < sequence)
            unlinkat(folder, name, 0);
        free(entries[i]);
    }
    if (count >= 0)
        free((void *)entries);
}

static watz_code failure(void)
{
    return errno == ENOSPC || errno == EDQUOT ? WATZ_DOOR_STORAGE_FULL : WATZ_FAILED;
}

/* In place: the runtime stores a key only if the one that is there does not open. */
static watz_code store(int folder, const struct watz_door_key *key)
{
    remove_older(folder, key->oldest_sequence);

    const int file = open_key(folder, key->sequence, O_WRONLY | O_CREAT | O_TRUNC);
    if (file < 0)
        return failure();

    const ssize_t size = write(file, key->sealed, sizeof(key->sealed));
    watz_code code = size == sizeof(key->sealed) ? WATZ_OK : WATZ_DOOR_STORAGE_FULL;
    if (size < 0 || fsync(file) != 0 || fsync(folder) != 0)
        code = failure();
    close(file);
    return code;
}

static watz_code load(int folder, const struct watz_door_key *key, uint8_t *sealed)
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
    const int opened = folder && header->length == sizeof(key)
                           ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                           : -1;

    header->value = header->length == sizeof(key) ? WATZ_FAILED : WATZ_BAD_ARGUMENT;
    if (opened >= 0) {
        memcpy(&key, message->payload, sizeof(key));
        header->value = loads ? load(opened, &key, message->payload) : store(opened, &key);
        close(opened);
    }
    header->length = loads && header->value == WATZ_OK ? sizeof(key.sealed) : 0;
}
