/* TCP and UDP, through Linux, at the manifest's addresses. */
#include "runtime/app.h"
#include "runtime/linear_memory.h"
#include "runtime/wasi/handles.h"
#include "runtime/wasi/wasi.h"

#include <stdio.h>

#define DATA_RIGHTS                                                                                \
    (WATZ_HANDLE_RIGHTS | WASI_RIGHT_FD_READ | WASI_RIGHT_FD_WRITE | WASI_RIGHT_SOCK_SHUTDOWN)

enum {
    RECEIVE_PEEK = 1 << 0,
    RECEIVE_ALL = 1 << 1,
};

static wasi_errno send_piece(struct watz_descriptor *self, size_t size, size_t *sent)
{
    const struct watz_door_header request = {WATZ_DOOR_SEND, (uint32_t)self->handle,
                                             watz_handle_waiting(self), (uint32_t)size};
    struct watz_bytes reply;
    const wasi_errno error = watz_handle_call(request, sizeof(uint32_t), &reply);

    if (error)
        return error;
    if (reply.size != sizeof(uint32_t) || (*sent = watz_load32(reply.data)) > size)
        return WASI_EIO;
    /* A datagram goes whole, and a stream that takes nothing has an error to give. */
    if (*sent < size && (*sent == 0 || self->filetype == WASI_FILETYPE_SOCKET_DGRAM))
        return WASI_EIO;
    return WASI_SUCCESS;
}

static wasi_errno send_all(struct watz_descriptor *self, struct watz_vectors *from, size_t *done)
{
    size_t size, sent;

    if (self->filetype == WASI_FILETYPE_SOCKET_DGRAM && from->size > WATZ_TRANSFER_MAX)
        return WASI_EMSGSIZE;
    do {
        size = watz_vectors_gather(from, watz_door_payload(), WATZ_TRANSFER_MAX);

        const wasi_errno error = send_piece(self, size, &sent);
        if (error)
            return *done ? WASI_SUCCESS : error;
        *done += sent;
    } while (from->size && sent == size);
    return WASI_SUCCESS;
}

static const struct watz_operations operations = {
    .read = watz_handle_read, .write = send_all, .close = watz_handle_close};

static struct watz_descriptor new_socket(bool is_datagram, uint32_t flags)
{
    return (struct watz_descriptor){
        .operations = &operations,
        .rights = DATA_RIGHTS,
        .flags = (uint16_t)flags,
        .filetype = is_datagram ? WASI_FILETYPE_SOCKET_DGRAM : WASI_FILETYPE_SOCKET_STREAM,
    };
}

/* The manifest's reader has checked that an address starts with one of the two schemes. */
static bool is_udp(struct watz_bytes address)
{
    return address.data[0] == 'u';
}

/* `address` lies in the manifest, and its place there marks the listener. */
static wasi_errno open_listener(struct watz_bytes address, uint8_t *fd_out)
{
    struct watz_descriptor listener = new_socket(is_udp(address), 0);

    listener.object = (void *)address.data;
    if (!is_udp(address)) {
        listener.rights = WATZ_HANDLE_RIGHTS | WASI_RIGHT_FD_READ | WASI_RIGHT_SOCK_ACCEPT;
        listener.inherited_rights = DATA_RIGHTS;
    }
    return watz_handle_open(WATZ_DOOR_LISTEN, address, &listener, fd_out);
}

static const char *why_not_listening(wasi_errno error)
{
    switch (error) {
    case WASI_EADDRINUSE:
        return "the address is in use";
    case WASI_EADDRNOTAVAIL:
        return "the board has no such address";
    case WASI_EACCES:
        return "the port needs privileges";
    default:
        return "Linux refused";
    }
}

void watz_listeners_start(void)
{
    struct watz_list rest = watz_app()->manifest.listen;
    char cause[WATZ_ADDRESS_MAX + 64];
    uint8_t fd[sizeof(uint32_t)];

    for (struct watz_bytes address; watz_list_next(&rest, &address);) {
        const wasi_errno error = open_listener(address, fd);

        if (error) {
            snprintf(cause, sizeof(cause), "cannot listen on %.*s: %s", (int)address.size,
                     (const char *)address.data, why_not_listening(error));
            watz_door_exit(WATZ_FAILED, 0, cause);
        }
    }
}

wasi_errno watz_listen(WATZ_CALLER, uint32_t address_at, uint32_t address_size, uint32_t fd_at)
{
    const struct watz_bytes wanted = {watz_app_bytes(address_at, address_size), address_size};
    uint8_t *fd_out = watz_app_bytes(fd_at, sizeof(uint32_t));
    struct watz_list rest = watz_app()->manifest.listen;
    struct watz_descriptor *open;
    struct watz_bytes address;

    if (!wanted.data || !fd_out)
        return WASI_EFAULT;
    do {
        if (!watz_list_next(&rest, &address))
            return WASI_ENOTCAPABLE;
    } while (!watz_bytes_equal(address, wanted));

    for (uint32_t fd = 0; fd < WATZ_DESCRIPTORS_MAX; fd++) {
        if (!watz_descriptor_get(fd, 0, &open) && open->object == address.data) {
            watz_store32(fd_out, fd);
            return WASI_SUCCESS;
        }
    }
    return open_listener(address, fd_out);
}

wasi_errno watz_connect(WATZ_CALLER, uint32_t address_at, uint32_t address_size, uint32_t flags,
                        uint32_t fd_at)
{
    const struct watz_bytes address = {watz_app_bytes(address_at, address_size), address_size};
    uint8_t *fd_out = watz_app_bytes(fd_at, sizeof(uint32_t));

    if (!address.data || !fd_out)
        return WASI_EFAULT;
    if (flags & ~(uint32_t)WASI_FDFLAG_NONBLOCK)
        return WASI_EINVAL;
    if (!watz_list_contains(watz_app()->manifest.connect, address))
        return WASI_ENOTCAPABLE;

    struct watz_descriptor connection = new_socket(is_udp(address), flags);
    return watz_handle_open(WATZ_DOOR_CONNECT, address, &connection, fd_out);
}

static wasi_errno get_socket(uint32_t fd, wasi_rights rights, struct watz_descriptor **socket)
{
    const wasi_errno error = watz_descriptor_get(fd, rights, socket);

    return error != WASI_EBADF && (*socket)->operations != &operations ? WASI_ENOTSOCK : error;
}

wasi_errno wasi_sock_accept(WATZ_CALLER, uint32_t fd, uint32_t flags, uint32_t fd_at)
{
    uint8_t *fd_out = watz_app_bytes(fd_at, sizeof(uint32_t));
    struct watz_descriptor connection = new_socket(false, flags);
    struct watz_descriptor *listener;
    wasi_errno error = get_socket(fd, WASI_RIGHT_SOCK_ACCEPT, &listener);

    if (error)
        return error;
    if (!fd_out)
        return WASI_EFAULT;
    if (flags & ~(uint32_t)WASI_FDFLAG_NONBLOCK)
        return WASI_EINVAL;
    if ((error = watz_handle_choose(&connection)))
        return error;

    const uint32_t value = (uint32_t)connection.handle | watz_handle_waiting(listener);
    const struct watz_door_header request = {WATZ_DOOR_ACCEPT, (uint32_t)listener->handle, value,
                                             0};
    connection.rights &= listener->inherited_rights;
    if (!(error = watz_handle_call(request, 0, NULL)))
        watz_handle_add(&connection, fd_out);
    return error;
}

wasi_errno wasi_sock_recv(WATZ_CALLER, uint32_t fd, uint32_t list_at, uint32_t count,
                          uint32_t flags, uint32_t size_at, uint32_t flags_at)
{
    uint8_t *size_out = watz_app_bytes(size_at, sizeof(uint32_t));
    uint8_t *flags_out = watz_app_bytes(flags_at, sizeof(uint16_t));
    struct watz_descriptor *socket;
    struct watz_vectors into;
    size_t total = 0, done;
    bool is_cut;
    wasi_errno error;

    if ((error = get_socket(fd, WASI_RIGHT_FD_READ, &socket)) ||
        (error = watz_vectors_open(list_at, count, &into)))
        return error;
    if (!size_out || !flags_out)
        return WASI_EFAULT;
    if (flags & ~(uint32_t)(RECEIVE_PEEK | RECEIVE_ALL))
        return WASI_EINVAL;

    const bool fills = flags == RECEIVE_ALL && socket->filetype == WASI_FILETYPE_SOCKET_STREAM;
    do {
        error = watz_handle_receive(socket, &into, flags & RECEIVE_PEEK ? WATZ_DOOR_PEEK : 0, &done,
                                    &is_cut);
        total += done;
    } while (fills && done && into.size);
    if (error && total == 0)
        return error;
    watz_store32(size_out, (uint32_t)total);
    flags_out[0] = is_cut;
    flags_out[1] = 0;
    return WASI_SUCCESS;
}

wasi_errno wasi_sock_send(WATZ_CALLER, uint32_t fd, uint32_t list_at, uint32_t count,
                          uint32_t flags, uint32_t size_at)
{
    struct watz_descriptor *socket;
    const wasi_errno error = get_socket(fd, WASI_RIGHT_FD_WRITE, &socket);

    if (error)
        return error;
    return flags ? WASI_EINVAL : wasi_fd_write(caller, fd, list_at, count, size_at);
}

wasi_errno wasi_sock_shutdown(WATZ_CALLER, uint32_t fd, uint32_t directions)
{
    struct watz_descriptor *socket;
    const wasi_errno error = get_socket(fd, WASI_RIGHT_SOCK_SHUTDOWN, &socket);

    if (error)
        return error;
    /* WASI's two flags have the door's values. */
    if (directions == 0 || directions & ~(WATZ_DOOR_READABLE | WATZ_DOOR_WRITABLE))
        return WASI_EINVAL;
    return watz_handle_call(
        (struct watz_door_header){WATZ_DOOR_SHUT_DOWN, (uint32_t)socket->handle, directions, 0}, 0,
        NULL);
}
