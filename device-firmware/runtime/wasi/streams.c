/* Standard input, output and error, and the manifest's named streams. */
#include "runtime/app.h"
#include "runtime/linear_memory.h"
#include "runtime/wasi/handles.h"
#include "runtime/wasi/wasi.h"

/* Output always waits for room, whatever the descriptor's flags say. */
static wasi_errno write_output(struct watz_descriptor *self, struct watz_vectors *from,
                               size_t *done)
{
    const uint32_t stream = (uint32_t)self->handle;
    uint8_t *record = from->size ? watz_door_output_begin(stream, from->size) : NULL;

    if (record) {
        *done = watz_vectors_gather(from, record, from->size);
        watz_door_output_end();
    }
    while (from->size) {
        const size_t size = watz_vectors_gather(from, watz_door_payload(), WATZ_TRANSFER_MAX);
        const struct watz_door_header request = {WATZ_DOOR_WRITE, stream, 0, (uint32_t)size};
        const wasi_errno error = watz_handle_call(request, 0, NULL);

        if (error)
            return *done ? WASI_SUCCESS : error;
        *done += size;
    }
    return WASI_SUCCESS;
}

void watz_streams_start(void)
{
    static const struct watz_operations operations = {.read = watz_handle_read,
                                                      .write = write_output};
    struct watz_bytes reply;

    watz_door_call((struct watz_door_header){.type = WATZ_DOOR_TERMINALS}, 1, &reply);

    const unsigned terminals = reply.size ? reply.data[0] : 0;
    for (uint32_t handle = 0, fd; handle < WATZ_DOOR_STANDARD_STREAMS; handle++) {
        /* WASI has no type for a pipe, and its isatty() is a character device that cannot seek. */
        const struct watz_descriptor stream = {
            .operations = &operations,
            .handle = handle,
            .rights = WATZ_HANDLE_RIGHTS | (handle ? WASI_RIGHT_FD_WRITE : WASI_RIGHT_FD_READ),
            .filetype =
                terminals >> handle & 1 ? WASI_FILETYPE_CHARACTER_DEVICE : WASI_FILETYPE_UNKNOWN,
        };

        watz_descriptor_add(&stream, &fd);
    }
}

wasi_errno watz_named_stream_open(WATZ_CALLER, uint32_t name_at, uint32_t name_size, uint32_t flags,
                                  uint32_t fd_at)
{
    static const struct watz_operations operations = {.read = watz_handle_read,
                                                      .close = watz_handle_close};
    const struct watz_bytes name = {watz_app_bytes(name_at, name_size), name_size};
    uint8_t *fd_out = watz_app_bytes(fd_at, sizeof(uint32_t));
    struct watz_descriptor stream = {.operations = &operations,
                                     .rights = WATZ_HANDLE_RIGHTS | WASI_RIGHT_FD_READ,
                                     .flags = (uint16_t)flags};

    if (!name.data || !fd_out)
        return WASI_EFAULT;
    if (flags & ~(uint32_t)WASI_FDFLAG_NONBLOCK)
        return WASI_EINVAL;
    if (!watz_list_contains(watz_app()->manifest.streams, name))
        return WASI_ENOTCAPABLE;
    return watz_handle_open(WATZ_DOOR_OPEN_STREAM, name, &stream, fd_out);
}
