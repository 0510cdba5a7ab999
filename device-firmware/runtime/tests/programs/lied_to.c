/*
 * Uses every request of the door while Linux lies. Any call may fail, but none may go past its
 * buffer, overstate a count, wake early, or give wrong bytes of a file or a secret. Nothing here
 * blocks, as a lie may have undone what it would wait for. Prints how many calls failed and worked.
 */
#include "check.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#include <watz.h>

#define ROOM 100
#define UNTOUCHED 0x5a

static uint8_t fenced[3 * ROOM];
static uint8_t *const buffer = fenced + ROOM;
static unsigned failed, worked;

static ssize_t note(ssize_t result, ssize_t most)
{
    CHECK(result >= -1 && result <= most);
    CHECK(result >= 0 || errno != EFAULT);
    for (size_t i = 0; i < ROOM; i++)
        CHECK(fenced[i] == UNTOUCHED && buffer[ROOM + i] == UNTOUCHED);
    *(result < 0 ? &failed : &worked) += 1;
    return result;
}

static void exchange(int from, int to)
{
    struct pollfd wanted[] = {{from, POLLOUT, 0}, {to, POLLIN, 0}};

    note(send(from, buffer, ROOM, 0), ROOM);
    note(write(from, buffer, ROOM), ROOM);
    note(poll(wanted, 2, 1), 2);
    note(recv(to, buffer, ROOM, MSG_PEEK), ROOM);
    note(recv(to, buffer, ROOM, MSG_WAITALL), ROOM);
    note(read(to, buffer, 1), 1);
}

static void use_sockets(char **addresses)
{
    const int client = (int)note(watz_connect(addresses[0], O_NONBLOCK), 255);
    const int server = (int)note(accept4(4, NULL, NULL, SOCK_NONBLOCK), 255);
    const int sender = (int)note(watz_connect(addresses[1], O_NONBLOCK), 255);

    exchange(client, server);
    exchange(sender, 5);
    note(shutdown(client, SHUT_RDWR), 0);
    close(client), close(server), close(sender);
}

static void use_streams(void)
{
    const int stream = (int)note(watz_stream_open("zeroes", O_NONBLOCK), 255);
    const uint64_t before = steady();

    note(read(stream, buffer, ROOM), ROOM);
    note(read(0, buffer, ROOM), ROOM);
    note(write(2, ".", 1), 1);
    close(stream);
    if (note(usleep(2000), 0) == 0)
        CHECK(steady() - before >= 2 * MILLISECOND);
    CHECK(steady() >= before);
}

static void use_file(int round)
{
    const int fd = (int)note(open("/file", O_RDWR | O_CREAT, 0600), 255);

    memset(buffer, round, ROOM);
    if (fd >= 0 && note(pwrite(fd, buffer, ROOM, round * 5000), ROOM) == ROOM) {
        note(fsync(fd), 0);
        memset(buffer, 0xff, ROOM);
        if (note(pread(fd, buffer, ROOM, round * 5000), ROOM) > 0)
            CHECK(buffer[0] == round);
    }
    close(fd);
}

/* Byte N of the secret is N % 251. */
static void use_secret(void)
{
    watz_secret secret;
    uint32_t total = 0, size;
    watz_code code;

    if (watz_secret_open("default", &secret) != WATZ_OK) {
        failed++;
        return;
    }
    while ((code = watz_secret_read(&secret, buffer, ROOM, &size)) == WATZ_OK && size)
        for (uint32_t i = 0; i < size; i++)
            CHECK(buffer[i] == total++ % 251);
    CHECK(code != WATZ_OK || total == secret.size);
    watz_secret_close(&secret);
}

/* Takes a TCP and a UDP address, both of which it listens on. */
static void survive(char **addresses)
{
    memset(fenced, UNTOUCHED, sizeof(fenced));
    CHECK(fcntl(4, F_SETFL, O_NONBLOCK) == 0 && fcntl(5, F_SETFL, O_NONBLOCK) == 0);
    for (int round = 0; round < 60; round++) {
        use_sockets(addresses);
        use_streams();
        use_file(round);
        if (round % 15 == 0)
            use_secret();
    }
    printf("survived %u %u\n", failed, worked);
}

MAIN(CASE(survive))
