/*
 * An app's sockets. None blocks in the kernel, so that a stop ends every wait. `flags` are those
 * of a door request.
 */
#ifndef WATZ_DOOR_SOCKETS_H
#define WATZ_DOOR_SOCKETS_H

#include "door/address.h"
#include "wire/bytes.h"

struct watz_socket {
    int fd;
    /* A UDP listener sends to whoever it last heard from. */
    bool answers_peer;
    union watz_endpoint peer;
    socklen_t peer_size;
};

/* With WATZ_DOOR_NO_WAIT, a failure to connect may show only at the first use. */
watz_code watz_socket_connect(const char *address, int stop_fd, uint32_t flags,
                              struct watz_socket *made);
watz_code watz_socket_listen(const char *address, int stop_fd, struct watz_socket *made);
watz_code watz_socket_accept(const struct watz_socket *listener, int stop_fd, uint32_t flags,
                             struct watz_socket *made);

watz_code watz_socket_receive(struct watz_socket *socket, int stop_fd, uint32_t flags, uint8_t *out,
                              size_t capacity, size_t *size);

/* Sends all of it, unless it is not to wait or fails midway. */
watz_code watz_socket_send(const struct watz_socket *socket, int stop_fd, uint32_t flags,
                           struct watz_bytes bytes, uint32_t *sent);

#endif
