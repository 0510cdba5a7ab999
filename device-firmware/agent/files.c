#include "agent/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail(int error)
{
    errno = error;
    return false;
}

bool close_after(int fd, bool done)
{
    int error = errno;

    close(fd);
    return done || fail(error);
}

static bool read_open_file(int fd, size_t limit, struct watz_bytes *content)
{
    struct stat status;

    if (fstat(fd, &status) < 0)
        return false;
    if (!S_ISREG(status.st_mode))
        return fail(S_ISDIR(status.st_mode) ? EISDIR : EINVAL);
    if ((uint64_t)status.st_size > limit)
        return fail(EFBIG);

    size_t size = (size_t)status.st_size;
    uint8_t *data = malloc(size + 1);
    if (!data)
        return false;
    for (size_t done = 0; done < size;) {
        ssize_t got = read(fd, data + done, size - done);

        if (got <= 0) {
            int error = got < 0 ? errno : EIO;

            free(data);
            return fail(error);
        }
        done += (size_t)got;
    }
    data[size] = '\0';
    *content = WATZ_BYTES(data, size);
    return true;
}

bool file_read(const char *path, size_t limit, struct watz_bytes *content)
{
    /* O_NONBLOCK, or a FIFO would hang here. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    *content = WATZ_BYTES(NULL, 0);
    return fd >= 0 && close_after(fd, read_open_file(fd, limit, content));
}

void file_free(struct watz_bytes content)
{
    free((void *)content.data);
}

bool write_all(int fd, struct watz_bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(fd, bytes.data + done, bytes.size - done);

        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool folder_sync(const char *path_inside)
{
    char path[PATH_MAX];

    snprintf(path, sizeof(path), "%s", path_inside);

    int fd = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd >= 0 && close_after(fd, fsync(fd) == 0);
}

bool file_commit(const char *from, const char *to)
{
    return rename(from, to) == 0 && folder_sync(to);
}

bool file_write(const char *path, struct watz_bytes content)
{
    char draft[PATH_MAX];

    if ((size_t)snprintf(draft, sizeof(draft), "%s.new", path) >= sizeof(draft))
        return fail(ENAMETOOLONG);

    int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd >= 0 && close_after(fd, write_all(fd, content) && fsync(fd) == 0))
        return file_commit(draft, path);

    const int error = errno;
    unlink(draft);
    return fail(error);
}
