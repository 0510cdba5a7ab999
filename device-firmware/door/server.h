/* Serves the requests of wire/door.h for one app. The process must ignore SIGPIPE. */
#ifndef WATZ_DOOR_SERVER_H
#define WATZ_DOOR_SERVER_H

#include "door/https.h"
#include "door/storage.h"
#include "wire/door.h"

struct watz_door_settings {
    int streams[3];        /* the app's standard input, output and error */
    int stop_fd;           /* once it is readable, waits end with WATZ_STOPPED; never read */
    const char *verifier;  /* the fleet's https URL, with no final slash; or NULL */
    const char *authority; /* PEM path; or NULL, and then no host is reachable */
    const char *storage;   /* the folder of the app's volume, which exists; or NULL */
};

struct watz_door {
    struct watz_door_settings settings;
    struct watz_https https;
    struct watz_storage storage;
    struct watz_exchange *exchanges[WATZ_DOOR_EXCHANGES];
};

void watz_door_open(struct watz_door *door, const struct watz_door_settings *settings);

/* Turns a request, other than WATZ_DOOR_EXIT, into its reply. */
void watz_door_serve(struct watz_door *door, struct watz_door_message *message);

void watz_door_close(struct watz_door *door);

#endif
