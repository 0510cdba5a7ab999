#include "door/sockets.h"

#include "door/streams.h"
#include "wire/door.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#define BACKLOG 128
#define FLAGS (SOCK_NONBLOCK | SOCK_CLOEXEC)

static void turn_on(int fd, int level, int option)
{
    const int on = 1;

    setsockopt(fd, level, option, &on, sizeof(on));
}

static int new_socket(const union watz_endpoint *endpoint, int type)
{
    const int fd = socket(endpoint->any.sa_family, type | FLAGS, 0);

    /* WASI gives an app no way to turn Nagle's delay off. Accepted sockets inherit this. */
    if (fd >= 0 && type == SOCK_STREAM)
        turn_on(fd, IPPROTO_TCP, TCP_NODELAY);
    return fd;
}

static watz_code keep_if(watz_code code, int fd, struct watz_socket *made)
{
    if (code == WATZ_OK)
        *made = (struct watz_socket){.fd = fd};
    else
        close(fd);
    return code;
}

static watz_code finish_connecting(int fd, int stop_fd)
{
    const watz_code code = watz_stream_wait(fd, POLLOUT, stop_fd, 0);
    int error = EIO;
    socklen_t size = sizeof(error);

    if (code != WATZ_OK)
        return code;
    getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &size);
    return error ? watz_error_code(error) : WATZ_OK;
}

static watz_code connect_to(const union watz_endpoint *endpoint, int type, int stop_fd,
                            uint32_t flags, struct watz_socket *made)
{
    const int fd = new_socket(endpoint, type);
    watz_code code = WATZ_OK;

    if (fd < 0)
        return watz_error_code(errno);
    if (connect(fd, &endpoint->any, sizeof(*endpoint)) < 0) {
        if (errno != EINPROGRESS)
            code = watz_error_code(errno);
        else if (!(flags & WATZ_DOOR_NO_WAIT))
            code = finish_connecting(fd, stop_fd);
    }
    return keep_if(code, fd, made);
}

watz_code watz_socket_connect(const char *text, int stop_fd, uint32_t flags,
                              struct watz_socket *made)
{
    struct watz_address address;
    watz_code code = watz_address_resolve(text, stop_fd, &address);

    if (code != WATZ_OK)
        return code;
    for (size_t i = 0; i < address.count; i++) {
        code = connect_to(&address.endpoints[i], address.type, stop_fd, flags, made);
        if (code == WATZ_OK || code == WATZ_STOPPED)
            break;
    }
    return code;
}

watz_code watz_socket_listen(const char *text, int stop_fd, struct watz_socket *made)
{
    struct watz_address address;
    const union watz_endpoint *endpoint = &address.endpoints[0];
    watz_code code = watz_address_resolve(text, stop_fd, &address);

    if (code != WATZ_OK)
        return code;

    const bool is_tcp = address.type == SOCK_STREAM;
    const int fd = new_socket(endpoint, address.type);
    if (fd < 0)
        return watz_error_code(errno);
    /* For UDP, this would let a second app take over the first one's port. */
    if (is_tcp)
        turn_on(fd, SOL_SOCKET, SO_REUSEADDR);
    if (endpoint->any.sa_family == AF_INET6)
        turn_on(fd, IPPROTO_IPV6, IPV6_V6ONLY);
    if (bind(fd, &endpoint->any, sizeof(*endpoint)) < 0 || (is_tcp && listen(fd, BACKLOG) < 0))
        code = watz_error_code(errno);
    if ((code = keep_if(code, fd, made)) == WATZ_OK)
        made->answers_peer = !is_tcp;
    return code;
}

/* After a call has failed: WATZ_OK if it is time to try again. */
static watz_code wait_to_retry(int fd, short events, int stop_fd, uint32_t flags)
{
    if (errno != EAGAIN || flags & WATZ_DOOR_NO_WAIT)
        return watz_error_code(errno);
    return watz_stream_wait(fd, events, stop_fd, 0);
}

watz_code watz_socket_accept(const struct watz_socket *listener, int stop_fd, uint32_t flags,
                             struct watz_socket *made)
{
    int fd;

    while ((fd = accept4(listener->fd, NULL, NULL, FLAGS)) < 0) {
        const watz_code code = wait_to_retry(listener->fd, POLLIN, stop_fd, flags);

        if (code != WATZ_OK)
            return code;
    }
    return keep_if(WATZ_OK, fd, made);
}

watz_code watz_socket_receive(struct watz_socket *socket, int stop_fd, uint32_t flags, uint8_t *out,
                              size_t capacity, size_t *size)
{
    union watz_endpoint peer;
    socklen_t peer_size = sizeof(peer);
    ssize_t got;

    while ((got = recvfrom(socket->fd, out, capacity, flags & WATZ_DOOR_PEEK ? MSG_PEEK : 0,
                           &peer.any, &peer_size)) < 0) {
        const watz_code code = wait_to_retry(socket->fd, POLLIN, stop_fd, flags);

        if (code != WATZ_OK)
            return code;
    }
    if (socket->answers_peer) {
        socket->peer = peer;
        socket->peer_size = peer_size;
    }
    *size = (size_t)got;
    return WATZ_OK;
}

watz_code watz_socket_send(const struct watz_socket *socket, int stop_fd, uint32_t flags,
                           struct watz_bytes bytes, uint32_t *sent)
{
    const struct sockaddr *peer = socket->peer_size ? &socket->peer.any : NULL;
    watz_code code = WATZ_OK;

    for (*sent = 0; code == WATZ_OK;) {
        const ssize_t step = sendto(socket->fd, bytes.data + *sent, bytes.size - *sent,
                                    MSG_NOSIGNAL, peer, socket->peer_size);

        if (step < 0)
            code = wait_to_retry(socket->fd, POLLOUT, stop_fd, flags);
        else if ((*sent += (uint32_t)step) == bytes.size)
            break;
    }
    return *sent && code != WATZ_STOPPED ? WATZ_OK : code;
}
