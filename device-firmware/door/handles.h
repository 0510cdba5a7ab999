/* Serves the requests that name a standard stream, a named stream or a socket. */
#ifndef WATZ_DOOR_HANDLES_H
#define WATZ_DOOR_HANDLES_H

#include "door/settings.h"
#include "door/sockets.h"
#include "wire/door.h"

struct watz_handle {
    enum {
        WATZ_HANDLE_FREE,
        WATZ_HANDLE_INPUT,
        WATZ_HANDLE_OUTPUT,
        WATZ_HANDLE_SOCKET,
    } kind;
    struct watz_socket socket; /* of a stream, only `fd` */
};

struct watz_handles {
    const struct watz_door_settings *settings;
    struct watz_handle table[WATZ_DOOR_HANDLES];
};

void watz_handles_open(struct watz_handles *handles, const struct watz_door_settings *settings);

/* The reply's payload replaces the request's. A request of another type is WATZ_BAD_ARGUMENT. */
watz_code watz_handles_serve(struct watz_handles *handles, const struct watz_door_header *request,
                             uint8_t *payload, size_t *reply_size);

/* Leaves the standard streams open. */
void watz_handles_close(struct watz_handles *handles);

#endif
