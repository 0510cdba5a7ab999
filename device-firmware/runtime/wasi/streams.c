/* Standard input, output and error, which are the only descriptors. */
#include "runtime/door.h"
#include "runtime/linear_memory.h"
#include "runtime/wasi/wasi.h"

#define STREAM_COUNT 3U
#define STANDARD_INPUT 0U
#define VECTOR_SIZE 8U
#define VECTORS_MAX 1024U
#define TRANSFER_MAX 65536U

#define STATUS_SIZE 24U
#define STATUS_RIGHTS_AT 8U
#define CHARACTER_DEVICE 2U
#define RIGHT_READ (1U << 1)
#define RIGHT_WRITE (1U << 6)

enum direction {
    ONLY_COUNT,
    FROM_APP,
    TO_APP
};

static bool closed[STREAM_COUNT];

static bool is_open(uint32_t fd)
{
    return fd < STREAM_COUNT && !closed[fd];
}

/* Moves up to `*size` bytes between the app's vectors and the door; `*size` becomes the count. */
static wasi_errno transfer(enum direction direction, uint32_t vectors_at, uint32_t count,
                           uint32_t *size)
{
    const uint8_t *vectors = watz_app_bytes(vectors_at, (uint64_t)count * VECTOR_SIZE);
    uint8_t *payload = watz_door_payload();
    uint32_t done = 0;

    if (count > VECTORS_MAX)
        return WASI_EINVAL;
    if (!vectors)
        return WASI_EFAULT;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *vector = vectors + i * VECTOR_SIZE;
        const uint32_t length = watz_load32(vector + sizeof(uint32_t));
        const uint32_t step = length < *size - done ? length : *size - done;
        uint8_t *buffer = watz_app_bytes(watz_load32(vector), length);

        if (!buffer)
            return WASI_EFAULT;
        if (direction == FROM_APP)
            memcpy(payload + done, buffer, step);
        else if (direction == TO_APP)
            memcpy(buffer, payload + done, step);
        done += step;
    }
    *size = done;
    return WASI_SUCCESS;
}

static wasi_errno read_input(uint32_t vectors_at, uint32_t count, uint32_t *size)
{
    const wasi_errno error = transfer(ONLY_COUNT, vectors_at, count, size);
    const struct watz_door_header request = {WATZ_DOOR_READ, STANDARD_INPUT, *size, 0};
    struct watz_bytes reply;

    if (error != WASI_SUCCESS || *size == 0)
        return error;
    if (watz_door_call(request, *size, &reply) != WATZ_OK)
        return WASI_EIO;
    *size = (uint32_t)reply.size;
    return transfer(TO_APP, vectors_at, count, size);
}

static wasi_errno write_output(uint32_t fd, uint32_t vectors_at, uint32_t count, uint32_t *size)
{
    const wasi_errno error = transfer(FROM_APP, vectors_at, count, size);
    const struct watz_door_header request = {WATZ_DOOR_WRITE, fd, 0, *size};

    if (error != WASI_SUCCESS || *size == 0)
        return error;
    return watz_door_call(request, 0, NULL) == WATZ_OK ? WASI_SUCCESS : WASI_EIO;
}

static wasi_errno read_or_write(enum direction direction, uint32_t fd, uint32_t vectors_at,
                                uint32_t count, uint32_t done_at)
{
    uint8_t *done = watz_app_bytes(done_at, sizeof(uint32_t));
    uint32_t size = TRANSFER_MAX;

    if (!is_open(fd) || (fd == STANDARD_INPUT) != (direction == TO_APP))
        return WASI_EBADF;
    if (!done)
        return WASI_EFAULT;

    const wasi_errno error = direction == TO_APP ? read_input(vectors_at, count, &size)
                                                 : write_output(fd, vectors_at, count, &size);
    if (error == WASI_SUCCESS)
        watz_store32(done, size);
    return error;
}

wasi_errno wasi_fd_read(WATZ_CALLER, uint32_t fd, uint32_t vectors_at, uint32_t count,
                        uint32_t done_at)
{
    return read_or_write(TO_APP, fd, vectors_at, count, done_at);
}

wasi_errno wasi_fd_write(WATZ_CALLER, uint32_t fd, uint32_t vectors_at, uint32_t count,
                         uint32_t done_at)
{
    return read_or_write(FROM_APP, fd, vectors_at, count, done_at);
}

wasi_errno wasi_fd_close(WATZ_CALLER, uint32_t fd)
{
    if (!is_open(fd))
        return WASI_EBADF;
    closed[fd] = true;
    return WASI_SUCCESS;
}

/* As a character device, output is flushed by the line, and so reaches the logs before a trap. */
wasi_errno wasi_fd_fdstat_get(WATZ_CALLER, uint32_t fd, uint32_t status_at)
{
    uint8_t *status = watz_app_bytes(status_at, STATUS_SIZE);

    if (!is_open(fd))
        return WASI_EBADF;
    if (!status)
        return WASI_EFAULT;
    memset(status, 0, STATUS_SIZE);
    status[0] = CHARACTER_DEVICE;
    watz_store64(status + STATUS_RIGHTS_AT, fd == STANDARD_INPUT ? RIGHT_READ : RIGHT_WRITE);
    return WASI_SUCCESS;
}

wasi_errno wasi_fd_seek(WATZ_CALLER, uint32_t fd)
{
    return is_open(fd) ? WASI_ESPIPE : WASI_EBADF;
}

/* A C library looks for pre-opened folders until it gets EBADF, and exits on any other error. */
wasi_errno wasi_fd_prestat_get(WATZ_CALLER)
{
    return WASI_EBADF;
}
