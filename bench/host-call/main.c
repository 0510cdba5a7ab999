/* usage: clock|write|both ROUNDS. Prints to standard error the nanoseconds that the rounds took. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wasi/api.h>

static __wasi_timestamp_t now(void)
{
    __wasi_timestamp_t time = 0;

    if (__wasi_clock_time_get(__WASI_CLOCKID_MONOTONIC, 0, &time) != 0)
        exit(EXIT_FAILURE);
    return time;
}

static void write_line(void)
{
    static const char text[] = "reading 1234 is within its range\n";
    const __wasi_ciovec_t line = {(const uint8_t *)text, sizeof(text) - 1};
    __wasi_size_t size = 0;

    if (__wasi_fd_write(1, &line, 1, &size) != 0 || size != line.buf_len)
        exit(EXIT_FAILURE);
}

/* Any request makes Linux pass on the output that still waits. */
static void settle(void)
{
    const __wasi_subscription_t writable = {0, {__WASI_EVENTTYPE_FD_WRITE, {.fd_write = {1}}}};
    __wasi_event_t event;
    __wasi_size_t count;

    if (__wasi_poll_oneoff(&writable, &event, 1, &count) != 0)
        exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;

    const int reads_clock = strcmp(argv[1], "write") != 0, writes = strcmp(argv[1], "clock") != 0;
    const __wasi_timestamp_t started = now();
    for (unsigned long left = strtoul(argv[2], NULL, 10); left > 0; left--) {
        if (reads_clock)
            now();
        if (writes)
            write_line();
    }
    settle();
    fprintf(stderr, "%llu\n", now() - started);
    return EXIT_SUCCESS;
}
