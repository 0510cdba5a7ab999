#include "door/streams.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/uio.h>
#include <unistd.h>

static watz_code wait_for(int fd, short events, int stop_fd)
{
    struct pollfd fds[] = {{.fd = stop_fd, .events = POLLIN}, {.fd = fd, .events = events}};

    while (poll(fds, 2, -1) < 0)
        if (errno != EINTR)
            return WATZ_FAILED;
    return fds[0].revents ? WATZ_STOPPED : WATZ_OK;
}

static bool is_passing(int error)
{
    return error == EINTR || error == EAGAIN;
}

watz_code watz_stream_read(int fd, int stop_fd, uint8_t *out, size_t capacity, size_t *size)
{
    *size = 0;
    while (capacity > 0) {
        watz_code code = wait_for(fd, POLLIN, stop_fd);
        if (code != WATZ_OK)
            return code;

        ssize_t got = read(fd, out, capacity);
        if (got >= 0) {
            *size = (size_t)got;
            break;
        }
        if (!is_passing(errno))
            return WATZ_FAILED;
    }
    return WATZ_OK;
}

watz_code watz_stream_write(int fd, int stop_fd, struct watz_bytes bytes)
{
    while (bytes.size > 0) {
        struct iovec all = {(void *)bytes.data, bytes.size};
        ssize_t written = pwritev2(fd, &all, 1, -1, RWF_NOWAIT);

        if (written <= 0) {
            /* Full, or a file that lacks RWF_NOWAIT. Being writable promises room for PIPE_BUF. */
            watz_code code = wait_for(fd, POLLOUT, stop_fd);
            if (code != WATZ_OK)
                return code;
            written = write(fd, bytes.data, bytes.size < PIPE_BUF ? bytes.size : PIPE_BUF);
        }
        if (written >= 0)
            bytes = WATZ_BYTES(bytes.data + written, bytes.size - (size_t)written);
        else if (!is_passing(errno))
            return WATZ_FAILED;
    }
    return WATZ_OK;
}
