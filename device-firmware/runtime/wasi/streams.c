/* Standard input, output and error. */
#include "runtime/door.h"
#include "runtime/wasi/wasi.h"

#define TRANSFER_MAX 65536U

static wasi_errno read_input(struct watz_descriptor *self, struct watz_vectors *into, size_t *done)
{
    const uint32_t size = (uint32_t)(into->size < TRANSFER_MAX ? into->size : TRANSFER_MAX);
    const struct watz_door_header request = {WATZ_DOOR_READ, (uint32_t)self->handle, size, 0};
    struct watz_bytes reply;

    if (size == 0)
        return WASI_SUCCESS;
    if (watz_door_call(request, size, &reply) != WATZ_OK)
        return WASI_EIO;
    *done = watz_vectors_scatter(into, reply.data, reply.size);
    return WASI_SUCCESS;
}

static wasi_errno write_output(struct watz_descriptor *self, struct watz_vectors *from,
                               size_t *done)
{
    *done = watz_vectors_gather(from, watz_door_payload(), TRANSFER_MAX);

    const struct watz_door_header request = {WATZ_DOOR_WRITE, (uint32_t)self->handle, 0,
                                             (uint32_t)*done};
    return *done == 0 || watz_door_call(request, 0, NULL) == WATZ_OK ? WASI_SUCCESS : WASI_EIO;
}

void watz_streams_start(void)
{
    static const struct watz_operations operations = {.read = read_input, .write = write_output};

    for (uint32_t handle = 0, fd; handle < 3; handle++)
        watz_descriptor_add(
            &(struct watz_descriptor){
                .operations = &operations,
                .handle = handle,
                .rights = (handle ? WASI_RIGHT_FD_WRITE : WASI_RIGHT_FD_READ) |
                          WASI_RIGHT_FD_FILESTAT_GET | WASI_RIGHT_FD_FDSTAT_SET_FLAGS,
                .filetype = WASI_FILETYPE_CHARACTER_DEVICE,
            },
            &fd);
}
