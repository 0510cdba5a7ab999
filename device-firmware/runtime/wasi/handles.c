#include "runtime/wasi/handles.h"

#include "runtime/lease.h"
#include "runtime/linear_memory.h"
#include "runtime/wasi/files.h"

static bool is_held[WATZ_DOOR_HANDLES];

/* Others, such as EBADF and EFAULT, would speak of the app's own call. */
static bool is_for_linux_to_say(uint32_t error)
{
    static const uint8_t errors[] = {
        WASI_EACCES,       WASI_EADDRINUSE,   WASI_EADDRNOTAVAIL, WASI_EAFNOSUPPORT,
        WASI_ECONNABORTED, WASI_ECONNREFUSED, WASI_ECONNRESET,    WASI_EDESTADDRREQ,
        WASI_EHOSTUNREACH, WASI_EISDIR,       WASI_EMSGSIZE,      WASI_ENETDOWN,
        WASI_ENETUNREACH,  WASI_ENOBUFS,      WASI_ENODEV,        WASI_ENOENT,
        WASI_ENOSPC,       WASI_ENOTCONN,     WASI_EPERM,         WASI_EPIPE,
        WASI_ETIMEDOUT,
    };

    for (size_t i = 0; i < sizeof(errors); i++)
        if (errors[i] == error)
            return true;
    return false;
}

/* False only if Linux says that nothing has come in that time. */
static bool wait_for_input(uint32_t handle, uint64_t timeout_ns)
{
    /* A little longer, as Linux and the secure world count time apart. */
    struct watz_door_poll poll = {.timeout_ns = timeout_ns + timeout_ns / 16 + 1000000};
    const struct watz_door_header request = {WATZ_DOOR_POLL, 0, 0, sizeof(poll)};
    struct watz_bytes reply;

    poll.events[handle] = WATZ_DOOR_READABLE;
    memcpy(watz_door_payload(), &poll, sizeof(poll));
    if (watz_door_call(request, sizeof(poll), &reply) != WATZ_OK || reply.size != sizeof(poll))
        return true;
    memcpy(&poll, reply.data, sizeof(poll));
    return poll.events[handle];
}

/* Input may take for ever to come, and neither the volume's changes nor the lease can wait. */
static void work_while_input_is_late(uint32_t handle)
{
    for (;;) {
        const uint64_t until_renewal = watz_lease_keep(0);
        const uint64_t until_commit = watz_files_commit_if_due();
        const uint64_t timeout = until_commit < until_renewal ? until_commit : until_renewal;

        if (timeout == WATZ_DOOR_FOR_EVER)
            return;
        if (wait_for_input(handle, timeout) || until_renewal == WATZ_DOOR_FOR_EVER)
            break;
    }
    watz_files_commit_if_due();
}

wasi_errno watz_handle_call(struct watz_door_header request, size_t reply_max,
                            struct watz_bytes *reply)
{
    if ((request.type == WATZ_DOOR_READ || request.type == WATZ_DOOR_ACCEPT) &&
        !(request.value & WATZ_DOOR_NO_WAIT))
        work_while_input_is_late(request.handle);

    const watz_code code = watz_door_call(request, reply_max, reply);
    const uint32_t error = (uint32_t)code - WATZ_DOOR_ERRNO_BASE;

    if (code == WATZ_OK)
        return WASI_SUCCESS;
    if (error == WASI_EAGAIN && request.value & WATZ_DOOR_NO_WAIT)
        return WASI_EAGAIN;
    return is_for_linux_to_say(error) ? (wasi_errno)error : WASI_EIO;
}

uint32_t watz_handle_waiting(const struct watz_descriptor *descriptor)
{
    return descriptor->flags & WASI_FDFLAG_NONBLOCK ? WATZ_DOOR_NO_WAIT : 0;
}

wasi_errno watz_handle_choose(struct watz_descriptor *descriptor)
{
    uint32_t handle = WATZ_DOOR_STANDARD_STREAMS;

    while (handle < WATZ_DOOR_HANDLES && is_held[handle])
        handle++;
    descriptor->handle = handle;
    return handle < WATZ_DOOR_HANDLES && watz_descriptor_has_room() ? WASI_SUCCESS : WASI_EMFILE;
}

void watz_handle_add(const struct watz_descriptor *descriptor, uint8_t *fd_out)
{
    uint32_t fd = 0;

    is_held[descriptor->handle] = true;
    watz_descriptor_add(descriptor, &fd);
    watz_store32(fd_out, fd);
}

wasi_errno watz_handle_open(enum watz_door_type type, struct watz_bytes name,
                            struct watz_descriptor *descriptor, uint8_t *fd_out)
{
    wasi_errno error = watz_handle_choose(descriptor);
    const struct watz_door_header request = {type, (uint32_t)descriptor->handle,
                                             watz_handle_waiting(descriptor), (uint32_t)name.size};

    if (error)
        return error;
    memcpy(watz_door_payload(), name.data, name.size);
    if (!(error = watz_handle_call(request, 0, NULL)))
        watz_handle_add(descriptor, fd_out);
    return error;
}

wasi_errno watz_handle_receive(struct watz_descriptor *self, struct watz_vectors *into,
                               uint32_t flags, size_t *done, bool *is_cut)
{
    const uint32_t room =
        (uint32_t)(into->size < WATZ_TRANSFER_MAX ? into->size : WATZ_TRANSFER_MAX);
    /* One byte more shows whether a datagram was longer. */
    const uint32_t size = room + (self->filetype == WASI_FILETYPE_SOCKET_DGRAM);
    const struct watz_door_header request = {WATZ_DOOR_READ, (uint32_t)self->handle,
                                             size | flags | watz_handle_waiting(self), 0};
    struct watz_bytes reply = {0};
    const wasi_errno error = size ? watz_handle_call(request, size, &reply) : WASI_SUCCESS;

    *done = watz_vectors_scatter(into, watz_door_payload(), reply.size);
    *is_cut = *done < reply.size;
    return error;
}

wasi_errno watz_handle_read(struct watz_descriptor *self, struct watz_vectors *into, size_t *done)
{
    bool is_cut;

    return watz_handle_receive(self, into, 0, done, &is_cut);
}

wasi_errno watz_handle_close(struct watz_descriptor *self)
{
    const struct watz_door_header request = {WATZ_DOOR_RELEASE, (uint32_t)self->handle, 0, 0};

    is_held[self->handle] = false;
    return watz_handle_call(request, 0, NULL);
}
