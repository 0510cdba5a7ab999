/* Serves the requests of wire/door.h for one app. The process must ignore SIGPIPE. */
#ifndef WATZ_DOOR_SERVER_H
#define WATZ_DOOR_SERVER_H

#include "door/handles.h"
#include "door/https.h"
#include "door/outbox.h"
#include "door/storage.h"
#include "wire/door.h"

struct watz_door {
    struct watz_door_settings settings;
    struct watz_handles handles;
    struct watz_https https;
    struct watz_outbox outbox;
    struct watz_storage storage;
    struct watz_exchange *exchanges[WATZ_DOOR_EXCHANGES];
};

/* The door must not move while it is open. */
void watz_door_open(struct watz_door *door, const struct watz_door_settings *settings);

/* Turns a request, other than WATZ_DOOR_EXIT, into its reply. */
void watz_door_serve(struct watz_door *door, struct watz_door_message *message);

void watz_door_close(struct watz_door *door);

#endif
