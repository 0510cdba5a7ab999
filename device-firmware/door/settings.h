/* What Linux lets one app reach. */
#ifndef WATZ_DOOR_SETTINGS_H
#define WATZ_DOOR_SETTINGS_H

#include "door/proxy.h"

#include <stdbool.h>

struct watz_door_settings {
    int streams[3];        /* the app's standard input, output and error */
    bool output_is_live;   /* it counts as a terminal, so that C libraries send it by the line */
    int stop_fd;           /* once it is readable, waits end with WATZ_STOPPED; never read */
    const char *verifier;  /* the fleet's https URL, with no final slash; or NULL */
    const char *authority; /* PEM path; or NULL, and then no host is reachable */
    const struct watz_proxy *proxy; /* for the verifiers; or NULL */
    const char *storage;            /* the folder of the app's volume, which exists; or NULL */
    /* The file that a named stream is bound to, or NULL. The function may be NULL too. */
    const char *(*stream_path)(const void *context, const char *name);
    const void *stream_context;
};

#endif
