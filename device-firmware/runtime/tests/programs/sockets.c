/* Most cases take an address that the manifest lists under both `listen` and `connect`. */
#include "check.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#include <watz.h>

#define FIRST_LISTENER 4

static uint8_t big[200000];

static void wait_for(int fd, short event)
{
    struct pollfd wanted = {fd, event, 0};

    CHECK(poll(&wanted, 1, -1) == 1 && wanted.revents & event);
}

static int type_of(int fd)
{
    __wasi_fdstat_t status;

    CHECK(__wasi_fd_fdstat_get(fd, &status) == 0);
    return status.fs_filetype;
}

static void tcp(char **address)
{
    const int listener = watz_listen(*address), client = watz_connect(*address, 0);
    char text[8] = "";

    CHECK(listener == FIRST_LISTENER && type_of(listener) == __WASI_FILETYPE_SOCKET_STREAM);

    const int server = accept(listener, NULL, NULL);
    CHECK(client >= 0 && server >= 0 && type_of(server) == __WASI_FILETYPE_SOCKET_STREAM);
    CHECK(send(client, "pi", 2, 0) == 2 && recv(server, text, 2, MSG_PEEK) == 2);
    CHECK(write(client, "ng", 2) == 2 && recv(server, text, 4, MSG_WAITALL) == 4);
    CHECK(strcmp(text, "ping") == 0);
    CHECK(shutdown(client, SHUT_WR) == 0 && read(server, text, 1) == 0);
    FAILS(write(client, "x", 1), EPIPE);
    CHECK(write(server, "p", 1) == 1 && close(server) == 0);
    CHECK(recv(client, text, 8, MSG_WAITALL) == 1);
    FAILS(accept(client, NULL, NULL), ENOTCAPABLE);
    FAILS(write(listener, "x", 1), EBADF);
    FAILS(lseek(client, 0, SEEK_SET), ESPIPE);
    CHECK(__wasi_sock_shutdown(client, 0) == EINVAL);

    CHECK(close(listener) == 0);
    FAILS(watz_connect(*address, 0), ECONNREFUSED);
    CHECK(watz_listen(*address) >= 0 && watz_connect(*address, 0) >= 0);
}

static void without_blocking(char **address)
{
    size_t sent = 0, received = 0;
    ssize_t step;

    CHECK(fcntl(FIRST_LISTENER, F_SETFL, O_NONBLOCK) == 0);
    FAILS(accept(FIRST_LISTENER, NULL, NULL), EAGAIN);

    const int client = watz_connect(*address, O_NONBLOCK);
    wait_for(client, POLLOUT);
    wait_for(FIRST_LISTENER, POLLIN);

    const int server = accept4(FIRST_LISTENER, NULL, NULL, SOCK_NONBLOCK);
    FAILS(read(server, big, 1), EAGAIN);
    /* Each byte is its place in the stream, so a short write that is miscounted shows. */
    for (size_t i = 0; i < sizeof(big); i++)
        big[i] = (uint8_t)(i % 251);
    while ((step = write(client, big + sent % 251, sizeof(big) - 251)) > 0)
        sent += (size_t)step;
    CHECK(errno == EAGAIN && close(client) == 0);
    do {
        wait_for(server, POLLIN);
        CHECK((step = read(server, big, sizeof(big))) >= 0);
        for (ssize_t i = 0; i < step; i++)
            CHECK(big[i] == received++ % 251);
    } while (step);
    CHECK(received == sent);
}

static void udp(char **address)
{
    const int client = watz_connect(*address, 0);
    char text[8];
    const __wasi_iovec_t room = {(uint8_t *)text, 3};
    __wasi_roflags_t flags;
    __wasi_size_t size;

    CHECK(client >= 0 && type_of(FIRST_LISTENER) == __WASI_FILETYPE_SOCKET_DGRAM);
    FAILS(send(FIRST_LISTENER, "x", 1, 0), EDESTADDRREQ);
    FAILS(send(client, big, strchr(*address, '[') ? 65528 : 65508, 0), EMSGSIZE);
    FAILS(send(client, big, sizeof(big), 0), EMSGSIZE);
    CHECK(send(client, "long", 4, 0) == 4);
    CHECK(__wasi_sock_recv(FIRST_LISTENER, &room, 1, 0, &size, &flags) == 0 && size == 3 && flags);
    CHECK(send(client, "two", 3, 0) == 3);
    CHECK(__wasi_sock_recv(FIRST_LISTENER, &room, 1, 0, &size, &flags) == 0 && size == 3 && !flags);
    CHECK(memcmp(text, "two", 3) == 0);
    CHECK(send(client, "", 0, 0) == 0 && read(FIRST_LISTENER, text, 8) == 0);
    CHECK(write(FIRST_LISTENER, big, 60000) == 60000 && read(client, big, sizeof(big)) == 60000);
}

/* Neither list of the manifest has any of the arguments. */
static void unnamed(char **addresses)
{
    int32_t fd;

    for (; *addresses; addresses++) {
        FAILS(watz_connect(*addresses, 0), ENOTCAPABLE);
        FAILS(watz_listen(*addresses), ENOTCAPABLE);
    }
    CHECK(watz_abi_connect(OUTSIDE, 32, 0, &fd) == EFAULT);
    CHECK(watz_abi_connect("", 0, 0, OUTSIDE) == EFAULT);
    CHECK(watz_abi_listen(OUTSIDE, 32, &fd) == EFAULT);
    FAILS(watz_connect("", O_APPEND), EINVAL);
}

/* The first is only under `connect`, and the second only under `listen`. */
static void crossed(char **addresses)
{
    FAILS(watz_listen(addresses[0]), ENOTCAPABLE);
    FAILS(watz_connect(addresses[1], 0), ENOTCAPABLE);
}

static void too_many(char **address)
{
    int count = 1, last = -1;

    for (int fd; (fd = watz_connect(*address, 0)) >= 0; last = fd)
        count++;
    CHECK(errno == EMFILE && count == 125);
    CHECK(close(last) == 0 && watz_connect(*address, 0) == last);
}

static void echo(int fd)
{
    CHECK(fd >= 0);
    for (ssize_t size; (size = recv(fd, big, sizeof(big), MSG_WAITALL)) != 0;)
        CHECK(size > 0 && write(fd, big, (size_t)size) == size);
}

static void serve(char **unused)
{
    say("listening");
    echo(accept(FIRST_LISTENER, NULL, NULL));
}

static void call(char **address)
{
    echo(watz_connect(*address, 0));
}

MAIN(CASE(tcp), CASE(without_blocking), CASE(udp), CASE(unnamed), CASE(crossed), CASE(too_many),
     CASE(serve), CASE(call))
