/* Tells its release to whoever connects, after a write to its volume. With TRAPS, it soon traps. */
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define LISTENER 4
#define TRAP_AFTER_MS 500

#ifndef RELEASE
#define RELEASE 0
#define TRAPS 0
#endif

#if __has_include("ballast.h")
#include "ballast.h"
#else
static const char ballast[] = "";
#endif

int main(void)
{
    FILE *marks = fopen("/starts", "a");

    if (!marks || fputc(ballast[ftell(marks) % sizeof(ballast)], marks) < 0 || fclose(marks) != 0)
        return 1;
    printf("release %d is up\n", RELEASE);
    for (;;) {
        if (poll(&(struct pollfd){LISTENER, POLLIN, 0}, 1, TRAPS ? TRAP_AFTER_MS : -1) == 0 ||
            TRAPS)
            __builtin_trap();

        const int peer = accept(LISTENER, NULL, NULL);
        dprintf(peer, "%d", RELEASE);
        close(peer);
    }
}
