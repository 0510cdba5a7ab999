#include "door/storage.h"

#include "watz_codes.h"

#include <stddef.h>

void watz_storage_open(struct watz_storage *storage, const char *folder)
{
    storage->folder = folder;
}

void watz_storage_serve(struct watz_storage *storage, struct watz_door_message *message)
{
    (void)storage;
    message->header.value = WATZ_BAD_ARGUMENT;
    message->header.length = 0;
}

void watz_storage_close(struct watz_storage *storage)
{
    storage->folder = NULL;
}
