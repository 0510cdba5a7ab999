/* The sealed keys of confidential releases: a file `key-SEQUENCE` for each launch of an app. */
#ifndef WATZ_DOOR_SEALED_KEYS_H
#define WATZ_DOOR_SEALED_KEYS_H

#include "wire/door_storage.h"

/* Turns WATZ_DOOR_STORE_KEY or WATZ_DOOR_LOAD_KEY into its reply. `folder` may be NULL. */
void watz_sealed_keys_serve(const char *folder, struct watz_door_message *message);

#endif
