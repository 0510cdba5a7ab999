/*
 * Stands in for an app, for the Python tests: serves the door messages on its standard input, and
 * writes the replies to its standard output.
 * usage: door-runner STOP_FD IN_FD OUT_FD ERROR_FD [AUTHORITY VERIFIER]
 */
#include "door/server.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static int descriptor(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

int main(int argc, char **argv)
{
    static struct watz_door_message message;
    struct watz_door door;

    if (argc != 5 && argc != 7)
        return EXIT_FAILURE;
    signal(SIGPIPE, SIG_IGN);
    watz_door_open(&door,
                   &(struct watz_door_settings){
                       .stop_fd = descriptor(argv[1]),
                       .streams = {descriptor(argv[2]), descriptor(argv[3]), descriptor(argv[4])},
                       .authority = argc == 7 ? argv[5] : NULL,
                       .verifier = argc == 7 ? argv[6] : NULL,
                   });
    while (fread(&message.header, sizeof(message.header), 1, stdin) == 1) {
        size_t size = message.header.length <= WATZ_DOOR_PAYLOAD_MAX ? message.header.length : 0;

        if (fread(message.payload, 1, size, stdin) != size)
            break;
        watz_door_serve(&door, &message);
        fwrite(&message, sizeof(message.header) + message.header.length, 1, stdout);
        fflush(stdout);
    }
    watz_door_close(&door);
    return EXIT_SUCCESS;
}
