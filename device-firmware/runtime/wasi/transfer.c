/* Reading, writing and seeking, on any descriptor. */
#include "runtime/linear_memory.h"
#include "runtime/wasi/wasi.h"

enum whence {
    FROM_START,
    FROM_HERE,
    FROM_END
};

struct transfer {
    struct watz_descriptor *descriptor;
    struct watz_vectors vectors;
    uint8_t *count_out;
    size_t done;
};

/* As in POSIX, a descriptor that is not open for the direction is a bad one. */
static wasi_errno begin(struct transfer *transfer, uint32_t fd, wasi_rights direction,
                        uint32_t list_at, uint32_t count, uint32_t count_at)
{
    if (watz_descriptor_get(fd, direction, &transfer->descriptor))
        return WASI_EBADF;
    if (!(transfer->count_out = watz_app_bytes(count_at, sizeof(uint32_t))))
        return WASI_EFAULT;
    transfer->done = 0;
    return watz_vectors_open(list_at, count, &transfer->vectors);
}

static wasi_errno end(const struct transfer *transfer, wasi_errno error)
{
    if (!error)
        watz_store32(transfer->count_out, (uint32_t)transfer->done);
    return error;
}

static wasi_errno has_position(const struct watz_descriptor *descriptor, wasi_rights rights)
{
    if (descriptor->filetype == WASI_FILETYPE_DIRECTORY)
        return WASI_EBADF;
    if (!descriptor->operations->pread)
        return WASI_ESPIPE;
    /* The right to seek includes the right to tell. */
    return descriptor->rights & (rights | WASI_RIGHT_FD_SEEK) ? WASI_SUCCESS : WASI_ENOTCAPABLE;
}

static wasi_errno size_of(struct watz_descriptor *descriptor, uint64_t *size)
{
    struct wasi_filestat status;
    const wasi_errno error = watz_descriptor_stat(descriptor, &status);

    if (!error)
        *size = status.size;
    return error;
}

/* An error after some bytes is left for the next call to find. */
static wasi_errno read_at(struct transfer *transfer, uint64_t offset)
{
    struct watz_descriptor *descriptor = transfer->descriptor;
    uint8_t *piece;

    if (!descriptor->operations->pread)
        return descriptor->filetype == WASI_FILETYPE_DIRECTORY ? WASI_EISDIR : WASI_EBADF;
    if (offset > INT64_MAX)
        return WASI_EINVAL;
    for (size_t size; (size = watz_vectors_take(&transfer->vectors, INT64_MAX - offset, &piece));) {
        size_t done = 0;
        const wasi_errno error =
            descriptor->operations->pread(descriptor, offset, piece, size, &done);

        transfer->done += done;
        offset += done;
        if (error || done < size)
            return transfer->done ? WASI_SUCCESS : error;
    }
    return WASI_SUCCESS;
}

static wasi_errno write_at(struct transfer *transfer, uint64_t offset)
{
    struct watz_descriptor *descriptor = transfer->descriptor;
    const struct watz_operations *operations = descriptor->operations;
    wasi_errno error = WASI_SUCCESS;
    uint8_t *piece;

    if (!operations->pwrite)
        return WASI_EBADF;
    if (offset > INT64_MAX)
        return WASI_EINVAL;
    if (transfer->vectors.size > INT64_MAX - offset)
        return WASI_EFBIG;
    for (size_t size; (size = watz_vectors_take(&transfer->vectors, SIZE_MAX, &piece));) {
        size_t done = 0;

        error = operations->pwrite(descriptor, offset + transfer->done, piece, size, &done);
        transfer->done += done;
        if (error || done < size)
            break;
    }
    if (transfer->done == 0)
        return error;
    if (descriptor->flags & (WASI_FDFLAG_SYNC | WASI_FDFLAG_DSYNC) && operations->sync)
        return operations->sync(descriptor);
    return WASI_SUCCESS;
}

wasi_errno wasi_fd_read(WATZ_CALLER, uint32_t fd, uint32_t list_at, uint32_t count,
                        uint32_t count_at)
{
    struct transfer transfer;
    wasi_errno error = begin(&transfer, fd, WASI_RIGHT_FD_READ, list_at, count, count_at);

    if (error)
        return error;

    struct watz_descriptor *descriptor = transfer.descriptor;
    if (descriptor->operations->read)
        error = descriptor->operations->read(descriptor, &transfer.vectors, &transfer.done);
    else if (!(error = read_at(&transfer, descriptor->position)))
        descriptor->position += transfer.done;
    return end(&transfer, error);
}

static wasi_errno write_here(struct transfer *transfer)
{
    struct watz_descriptor *descriptor = transfer->descriptor;
    uint64_t offset = descriptor->position;
    wasi_errno error;

    if (descriptor->flags & WASI_FDFLAG_APPEND && (error = size_of(descriptor, &offset)))
        return error;
    error = write_at(transfer, offset);
    if (transfer->done)
        descriptor->position = offset + transfer->done;
    return error;
}

wasi_errno wasi_fd_write(WATZ_CALLER, uint32_t fd, uint32_t list_at, uint32_t count,
                         uint32_t count_at)
{
    struct transfer transfer;
    wasi_errno error = begin(&transfer, fd, WASI_RIGHT_FD_WRITE, list_at, count, count_at);

    if (error)
        return error;

    struct watz_descriptor *descriptor = transfer.descriptor;
    if (descriptor->operations->write)
        error = descriptor->operations->write(descriptor, &transfer.vectors, &transfer.done);
    else
        error = write_here(&transfer);
    return end(&transfer, error);
}

wasi_errno wasi_fd_pread(WATZ_CALLER, uint32_t fd, uint32_t list_at, uint32_t count,
                         uint64_t offset, uint32_t count_at)
{
    struct transfer transfer;
    wasi_errno error;

    if ((error = begin(&transfer, fd, WASI_RIGHT_FD_READ, list_at, count, count_at)) ||
        (error = has_position(transfer.descriptor, WASI_RIGHT_FD_SEEK)))
        return error;
    return end(&transfer, read_at(&transfer, offset));
}

wasi_errno wasi_fd_pwrite(WATZ_CALLER, uint32_t fd, uint32_t list_at, uint32_t count,
                          uint64_t offset, uint32_t count_at)
{
    struct transfer transfer;
    wasi_errno error;

    if ((error = begin(&transfer, fd, WASI_RIGHT_FD_WRITE, list_at, count, count_at)) ||
        (error = has_position(transfer.descriptor, WASI_RIGHT_FD_SEEK)))
        return error;
    return end(&transfer, write_at(&transfer, offset));
}

wasi_errno wasi_fd_seek(WATZ_CALLER, uint32_t fd, int64_t distance, uint32_t whence,
                        uint32_t position_at)
{
    const bool only_tells = distance == 0 && whence == FROM_HERE;
    uint8_t *position_out = watz_app_bytes(position_at, sizeof(uint64_t));
    struct watz_descriptor *descriptor;
    int64_t position;
    uint64_t origin = 0;
    wasi_errno error;

    if ((error = watz_descriptor_get(fd, 0, &descriptor)) ||
        (error = has_position(descriptor, only_tells ? WASI_RIGHT_FD_TELL : WASI_RIGHT_FD_SEEK)))
        return error;
    if (!position_out)
        return WASI_EFAULT;
    if (whence == FROM_HERE)
        origin = descriptor->position;
    else if (whence == FROM_END && (error = size_of(descriptor, &origin)))
        return error;
    if (whence > FROM_END || __builtin_add_overflow(origin, distance, &position) || position < 0)
        return WASI_EINVAL;
    descriptor->position = (uint64_t)position;
    watz_store64(position_out, descriptor->position);
    return WASI_SUCCESS;
}

wasi_errno wasi_fd_tell(WATZ_CALLER, uint32_t fd, uint32_t position_at)
{
    return wasi_fd_seek(caller, fd, 0, FROM_HERE, position_at);
}
