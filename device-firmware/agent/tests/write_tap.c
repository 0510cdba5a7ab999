/*
 * Stands between the host build of watzd and the calls that change its files.
 *
 * If $WRITE_TAP numbers a socket, each change is told there and waits for a byte in answer. It is
 * told as a uint64_t: the inode that has been synced, or 0. While the file $DISK_FULL exists,
 * whatever needs room fails.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

int __real_open(const char *path, int flags, ...);
ssize_t __real_write(int fd, const void *data, size_t size);
int __real_ftruncate(int fd, off_t size);
int __real_posix_fallocate(int fd, off_t start, off_t size);
int __real_rename(const char *from, const char *to);
int __real_link(const char *from, const char *to);
int __real_unlink(const char *path);
int __real_unlinkat(int folder, const char *path, int flags);

static int tap = -1;
static pid_t watzd;

/* The children are not tapped. */
__attribute__((constructor)) static void open_tap(void)
{
    const char *number = getenv("WRITE_TAP");

    if (number)
        tap = (int)strtol(number, NULL, 10);
    unsetenv("WRITE_TAP");
    watzd = getpid();
}

static int tell(int result, uint64_t synced)
{
    uint8_t answer;

    if (result >= 0 && tap >= 0 && getpid() == watzd &&
        (send(tap, &synced, sizeof(synced), 0) < 0 || recv(tap, &answer, 1, 0) != 1))
        tap = -1;
    return result;
}

static bool is_full(void)
{
    const char *sign = getenv("DISK_FULL");

    if (!sign || access(sign, F_OK) < 0)
        return false;
    errno = ENOSPC;
    return true;
}

/* The log and the files of the mock TEE are opened to append. */
static bool is_state_file(int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink > 0 &&
           !(fcntl(fd, F_GETFL) & O_APPEND);
}

int __wrap_open(const char *path, int flags, ...)
{
    va_list rest;

    if (!(flags & O_CREAT))
        return __real_open(path, flags);
    va_start(rest, flags);

    const int mode = va_arg(rest, int);
    va_end(rest);
    return tell(__real_open(path, flags, mode), 0);
}

ssize_t __wrap_write(int fd, const void *data, size_t size)
{
    if (!is_state_file(fd))
        return __real_write(fd, data, size);
    return is_full() ? -1 : tell((int)__real_write(fd, data, size), 0);
}

int __wrap_ftruncate(int fd, off_t size)
{
    return tell(__real_ftruncate(fd, size), 0);
}

int __wrap_posix_fallocate(int fd, off_t start, off_t size)
{
    return is_full() ? ENOSPC : tell(__real_posix_fallocate(fd, start, size), 0);
}

/* The tests model what a sync keeps, so they need not wait for a real one. */
int __wrap_fsync(int fd)
{
    struct stat status;

    return fstat(fd, &status) < 0 ? -1 : tell(0, status.st_ino);
}

int __wrap_rename(const char *from, const char *to)
{
    return tell(__real_rename(from, to), 0);
}

int __wrap_link(const char *from, const char *to)
{
    return is_full() ? -1 : tell(__real_link(from, to), 0);
}

int __wrap_unlink(const char *path)
{
    return tell(__real_unlink(path), 0);
}

int __wrap_unlinkat(int folder, const char *path, int flags)
{
    return tell(__real_unlinkat(folder, path, flags), 0);
}
