/* Serves the requests of wire/door_storage.h, from the file `volume` in one app's folder. */
#ifndef WATZ_DOOR_STORAGE_H
#define WATZ_DOOR_STORAGE_H

#include "wire/door.h"

#include <stdbool.h>
#include <sys/types.h>

struct watz_storage {
    const char *folder;
    int file;       /* -1 until it is needed */
    off_t reserved; /* how much of it is known to have its room on the disk */
    bool name_is_synced;
};

/* The folder exists, and its name outlives `storage`. With NULL, every request fails. */
void watz_storage_open(struct watz_storage *storage, const char *folder);

/* Turns a request into its reply. The request's length is at most WATZ_DOOR_PAYLOAD_MAX. */
void watz_storage_serve(struct watz_storage *storage, struct watz_door_message *message);

void watz_storage_close(struct watz_storage *storage);

#endif
