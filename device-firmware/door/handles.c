#include "door/handles.h"

#include "door/streams.h"
#include "wire/manifest.h"

#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define NANOSECONDS 1000000000U
#define WAITING_MAX (UINT32_MAX >> WATZ_DOOR_WAITING_SHIFT)

void watz_handles_open(struct watz_handles *handles, const struct watz_door_settings *settings)
{
    *handles = (struct watz_handles){.settings = settings};
    for (uint32_t i = 0; i < WATZ_DOOR_STANDARD_STREAMS; i++) {
        handles->table[i].kind = i ? WATZ_HANDLE_OUTPUT : WATZ_HANDLE_INPUT;
        handles->table[i].socket.fd = settings->streams[i];
    }
}

static uint8_t terminals(const struct watz_door_settings *settings)
{
    unsigned bits = 0;

    for (unsigned i = 0; i < WATZ_DOOR_STANDARD_STREAMS; i++)
        if ((i && settings->output_is_live) || isatty(settings->streams[i]))
            bits |= 1U << i;
    return (uint8_t)bits;
}

/* The runtime may count a handle as free although its release, or its making, seemed to fail. */
static struct watz_handle *make_free(struct watz_handles *handles, uint32_t number)
{
    if (number < WATZ_DOOR_STANDARD_STREAMS || number >= WATZ_DOOR_HANDLES)
        return NULL;

    struct watz_handle *handle = &handles->table[number];
    if (handle->kind != WATZ_HANDLE_FREE)
        close(handle->socket.fd);
    handle->kind = WATZ_HANDLE_FREE;
    return handle;
}

static watz_code open_stream(const struct watz_door_settings *settings, const char *name, int *fd)
{
    const char *path =
        settings->stream_path ? settings->stream_path(settings->stream_context, name) : NULL;

    return path ? watz_stream_open(path, fd) : watz_error_code(ENODEV);
}

static watz_code open_named(struct watz_handles *handles, const struct watz_door_header *request,
                            const uint8_t *payload)
{
    struct watz_handle *handle = make_free(handles, request->handle);
    const int stop_fd = handles->settings->stop_fd;
    char name[WATZ_ADDRESS_MAX + 1] = "";
    watz_code code;

    if (!handle || request->length > WATZ_ADDRESS_MAX || memchr(payload, '\0', request->length))
        return WATZ_BAD_ARGUMENT;
    memcpy(name, payload, request->length);
    if (request->type == WATZ_DOOR_CONNECT)
        code = watz_socket_connect(name, stop_fd, request->value, &handle->socket);
    else if (request->type == WATZ_DOOR_LISTEN)
        code = watz_socket_listen(name, stop_fd, &handle->socket);
    else
        code = open_stream(handles->settings, name, &handle->socket.fd);
    if (code == WATZ_OK)
        handle->kind =
            request->type == WATZ_DOOR_OPEN_STREAM ? WATZ_HANDLE_INPUT : WATZ_HANDLE_SOCKET;
    return code;
}

static watz_code accept_from(struct watz_handles *handles, const struct watz_door_header *request)
{
    const uint32_t number = WATZ_DOOR_NUMBER(request->value);
    struct watz_handle *made = number == request->handle ? NULL : make_free(handles, number);

    if (!made)
        return WATZ_BAD_ARGUMENT;

    const watz_code code =
        watz_socket_accept(&handles->table[request->handle].socket, handles->settings->stop_fd,
                           request->value, &made->socket);
    if (code == WATZ_OK)
        made->kind = WATZ_HANDLE_SOCKET;
    return code;
}

static watz_code shut_down(int fd, uint32_t directions)
{
    static const int hows[] = {
        [WATZ_DOOR_READABLE] = SHUT_RD,
        [WATZ_DOOR_WRITABLE] = SHUT_WR,
        [WATZ_DOOR_READABLE | WATZ_DOOR_WRITABLE] = SHUT_RDWR,
    };

    if (directions == 0 || directions >= sizeof(hows) / sizeof(hows[0]))
        return WATZ_BAD_ARGUMENT;
    return shutdown(fd, hows[directions]) == 0 ? WATZ_OK : watz_error_code(errno);
}

/* After an error or a hang-up, neither direction blocks. */
static uint32_t events_of(const struct pollfd *polled)
{
    const bool is_over = polled->revents & (POLLERR | POLLHUP | POLLNVAL);
    uint32_t events = is_over ? WATZ_DOOR_READABLE | WATZ_DOOR_WRITABLE | WATZ_DOOR_HUNG_UP : 0;
    int waiting = 0;

    if (polled->revents & POLLOUT)
        events |= WATZ_DOOR_WRITABLE;
    if (polled->revents & POLLIN) {
        events |= WATZ_DOOR_READABLE;
        ioctl(polled->fd, FIONREAD, &waiting);
    }
    return events | ((uint32_t)waiting < WAITING_MAX ? (uint32_t)waiting : WAITING_MAX)
                        << WATZ_DOOR_WAITING_SHIFT;
}

static watz_code wait_for_events(const struct watz_handles *handles, struct watz_door_poll *poll)
{
    const struct timespec timeout = {(time_t)(poll->timeout_ns / NANOSECONDS),
                                     (long)(poll->timeout_ns % NANOSECONDS)};
    struct pollfd fds[WATZ_DOOR_HANDLES + 1] = {{handles->settings->stop_fd, POLLIN, 0}};
    nfds_t count = 1;

    for (uint32_t i = 0; i < WATZ_DOOR_HANDLES; i++) {
        if (!poll->events[i])
            continue;
        if (handles->table[i].kind == WATZ_HANDLE_FREE)
            return WATZ_BAD_ARGUMENT;
        fds[count].fd = handles->table[i].socket.fd;
        fds[count++].events = (short)((poll->events[i] & WATZ_DOOR_READABLE ? POLLIN : 0) |
                                      (poll->events[i] & WATZ_DOOR_WRITABLE ? POLLOUT : 0));
    }
    if (ppoll(fds, count, poll->timeout_ns == WATZ_DOOR_FOR_EVER ? NULL : &timeout, NULL) < 0 &&
        errno != EINTR)
        return WATZ_FAILED;
    for (uint32_t i = 0, next = 1; i < WATZ_DOOR_HANDLES; i++)
        if (poll->events[i])
            poll->events[i] = events_of(&fds[next++]);
    return fds[0].revents ? WATZ_STOPPED : WATZ_OK;
}

static watz_code serve_poll(const struct watz_handles *handles, uint32_t length, uint8_t *payload,
                            size_t *reply_size)
{
    struct watz_door_poll poll;

    if (length != sizeof(poll))
        return WATZ_BAD_ARGUMENT;
    memcpy(&poll, payload, sizeof(poll));

    const watz_code code = wait_for_events(handles, &poll);
    memcpy(payload, &poll, sizeof(poll));
    *reply_size = sizeof(poll);
    return code;
}

static size_t wanted_size(const struct watz_door_header *request)
{
    const size_t size = WATZ_DOOR_NUMBER(request->value);

    return size < WATZ_DOOR_PAYLOAD_MAX ? size : WATZ_DOOR_PAYLOAD_MAX;
}

static watz_code serve_socket(struct watz_handles *handles, const struct watz_door_header *request,
                              uint8_t *payload, size_t *reply_size)
{
    struct watz_socket *socket = &handles->table[request->handle].socket;
    const int stop_fd = handles->settings->stop_fd;
    uint32_t sent;
    watz_code code;

    switch (request->type) {
    case WATZ_DOOR_READ:
        return watz_socket_receive(socket, stop_fd, request->value, payload, wanted_size(request),
                                   reply_size);
    case WATZ_DOOR_SEND:
        code = watz_socket_send(socket, stop_fd, request->value,
                                WATZ_BYTES(payload, request->length), &sent);
        memcpy(payload, &sent, sizeof(sent));
        *reply_size = sizeof(sent);
        return code;
    case WATZ_DOOR_ACCEPT:
        return accept_from(handles, request);
    case WATZ_DOOR_SHUT_DOWN:
        return shut_down(socket->fd, request->value);
    default:
        return WATZ_BAD_ARGUMENT;
    }
}

static watz_code serve_open_handle(struct watz_handles *handles,
                                   const struct watz_door_header *request, uint8_t *payload,
                                   size_t *reply_size)
{
    const int stop_fd = handles->settings->stop_fd;

    if (request->handle >= WATZ_DOOR_HANDLES)
        return WATZ_BAD_ARGUMENT;

    const struct watz_handle *handle = &handles->table[request->handle];
    if (handle->kind == WATZ_HANDLE_SOCKET)
        return serve_socket(handles, request, payload, reply_size);
    if (handle->kind == WATZ_HANDLE_OUTPUT && request->type == WATZ_DOOR_WRITE)
        return watz_stream_write(handle->socket.fd, stop_fd, WATZ_BYTES(payload, request->length));
    if (handle->kind == WATZ_HANDLE_INPUT && request->type == WATZ_DOOR_READ)
        return watz_stream_read(handle->socket.fd, stop_fd, request->value, payload,
                                wanted_size(request), reply_size);
    return WATZ_BAD_ARGUMENT;
}

watz_code watz_handles_serve(struct watz_handles *handles, const struct watz_door_header *request,
                             uint8_t *payload, size_t *reply_size)
{
    switch (request->type) {
    case WATZ_DOOR_TERMINALS:
        payload[0] = terminals(handles->settings);
        *reply_size = 1;
        return WATZ_OK;
    case WATZ_DOOR_CONNECT:
    case WATZ_DOOR_LISTEN:
    case WATZ_DOOR_OPEN_STREAM:
        return open_named(handles, request, payload);
    case WATZ_DOOR_RELEASE:
        return make_free(handles, request->handle) ? WATZ_OK : WATZ_BAD_ARGUMENT;
    case WATZ_DOOR_POLL:
        return serve_poll(handles, request->length, payload, reply_size);
    default:
        return serve_open_handle(handles, request, payload, reply_size);
    }
}

void watz_handles_close(struct watz_handles *handles)
{
    for (uint32_t number = 0; number < WATZ_DOOR_HANDLES; number++)
        make_free(handles, number);
}
