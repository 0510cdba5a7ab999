#include "agent/watzd/watchdog.h"

#include "agent/watzd/timing.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define PINGS_PER_TIMEOUT 4U

/* sd_notify(3)'s protocol: one datagram, to a path or, after an @, an abstract name. */
static void notify(const char *name, const char *message)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t length = strlen(name);

    if (length >= sizeof(address.sun_path))
        return;
    memcpy(address.sun_path, name, length + 1);
    if (name[0] == '@')
        address.sun_path[0] = '\0';

    const int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return;
    sendto(fd, message, strlen(message), MSG_DONTWAIT, (const struct sockaddr *)&address,
           (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length));
    close(fd);
}

uint64_t watchdog_tick(uint64_t now)
{
    static uint64_t due;

    if (now < due)
        return due;

    const char *name = getenv("NOTIFY_SOCKET");
    const char *timeout_us = getenv("WATCHDOG_USEC");
    if (name)
        notify(name, "READY=1\nWATCHDOG=1");
    due = name && timeout_us ? now + 1 + strtoull(timeout_us, NULL, 10) / 1000 / PINGS_PER_TIMEOUT
                             : NEVER;
    return due;
}
