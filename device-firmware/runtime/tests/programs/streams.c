#include "check.h"

#include <fcntl.h>
#include <unistd.h>
#include <watz.h>

/* For each name, prints up to 16 bytes of the stream, or why it cannot be opened. */
static void show(char **names)
{
    for (; *names; names++) {
        const int fd = watz_stream_open(*names, 0);
        char text[16];

        if (fd < 0) {
            printf("error %d\n", errno);
            continue;
        }
        FAILS(write(fd, "x", 1), EBADF);

        FILE *stream = fdopen(fd, "r");
        CHECK(stream != NULL);
        fwrite(text, 1, fread(text, 1, sizeof(text), stream), stdout);
        CHECK(!ferror(stream) && fclose(stream) == 0);
        say("");
    }
}

/* The stream is a FIFO that has no writer. */
static void empty(char **name)
{
    char byte;
    int32_t fd;

    FAILS(read(watz_stream_open(*name, O_NONBLOCK), &byte, 1), EAGAIN);
    FAILS(watz_stream_open(*name, O_APPEND), EINVAL);
    CHECK(watz_abi_stream_open(OUTSIDE, 32, 0, &fd) == EFAULT);
}

MAIN(CASE(show), CASE(empty))
