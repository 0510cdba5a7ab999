#include "door/streams.h"

#include "wire/door.h"
#include "wire/wasi_errno.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define LINUX_ERROR(name) name,

watz_code watz_error_code(int error)
{
    static const int errors[] = {WASI_POSIX_ERRORS(LINUX_ERROR)};
    uint32_t number = WASI_EIO;

    for (uint32_t i = 0; i < sizeof(errors) / sizeof(errors[0]); i++)
        if (errors[i] == error)
            number = i + 1;
    return (watz_code)(WATZ_DOOR_ERRNO_BASE + number);
}

watz_code watz_stream_wait(int fd, short events, int stop_fd, uint32_t flags)
{
    struct pollfd fds[] = {{.fd = stop_fd, .events = POLLIN}, {.fd = fd, .events = events}};

    while (poll(fds, 2, flags & WATZ_DOOR_NO_WAIT ? 0 : -1) < 0)
        if (errno != EINTR)
            return WATZ_FAILED;
    if (fds[1].revents)
        return WATZ_OK;
    return fds[0].revents ? WATZ_STOPPED : watz_error_code(EAGAIN);
}

static bool is_passing(int error)
{
    return error == EINTR || error == EAGAIN;
}

watz_code watz_stream_read(int fd, int stop_fd, uint32_t flags, uint8_t *out, size_t capacity,
                           size_t *size)
{
    *size = 0;
    while (capacity > 0) {
        /* First, as a FIFO that has had no writer yet reads as ended but does not poll so. */
        watz_code code = watz_stream_wait(fd, POLLIN, stop_fd, flags);
        if (code != WATZ_OK)
            return code;

        ssize_t got = read(fd, out, capacity);
        if (got >= 0) {
            *size = (size_t)got;
            break;
        }
        if (!is_passing(errno) || flags & WATZ_DOOR_NO_WAIT)
            return watz_error_code(errno);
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
            watz_code code = watz_stream_wait(fd, POLLOUT, stop_fd, 0);
            if (code != WATZ_OK)
                return code;
            written = write(fd, bytes.data, bytes.size < PIPE_BUF ? bytes.size : PIPE_BUF);
        }
        if (written >= 0)
            bytes = WATZ_BYTES(bytes.data + written, bytes.size - (size_t)written);
        else if (!is_passing(errno))
            return watz_error_code(errno);
    }
    return WATZ_OK;
}

watz_code watz_stream_open(const char *path, int *fd)
{
    const int opened = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct stat status = {0};

    if (opened < 0)
        return watz_error_code(errno);
    fstat(opened, &status);
    if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode) && !S_ISCHR(status.st_mode)) {
        close(opened);
        return watz_error_code(S_ISDIR(status.st_mode) ? EISDIR : ENODEV);
    }
    *fd = opened;
    return WATZ_OK;
}
