#include "agent/devd/frames.h"

#include <arpa/inet.h>
#include <errno.h>
#include <string.h>
#include <sys/socket.h>

uint8_t *frame_payload(struct frame *frame)
{
    return frame->bytes + FRAME_HEAD_SIZE;
}

size_t frame_payload_size(const struct frame *frame)
{
    uint32_t size;

    memcpy(&size, frame->bytes + 1, sizeof(size));
    return ntohl(size);
}

void frame_prepare(struct frame *frame, enum frame_type type, size_t payload_size)
{
    uint32_t size = htonl((uint32_t)payload_size);

    frame->bytes[0] = (uint8_t)type;
    memcpy(frame->bytes + 1, &size, sizeof(size));
    frame->moved = 0;
}

static enum progress receive_up_to(struct frame *frame, int socket_fd, size_t end)
{
    while (frame->moved < end) {
        ssize_t got = recv(socket_fd, frame->bytes + frame->moved, end - frame->moved, 0);

        if (got <= 0)
            return got < 0 && errno == EAGAIN ? FRAME_PARTIAL : FRAME_BROKEN;
        frame->moved += (size_t)got;
    }
    return FRAME_WHOLE;
}

enum progress frame_receive(struct frame *frame, int socket_fd, enum frame_type type)
{
    enum progress progress = receive_up_to(frame, socket_fd, FRAME_HEAD_SIZE);

    if (progress != FRAME_WHOLE)
        return progress;
    if (frame->bytes[0] != type || frame_payload_size(frame) > FRAME_PAYLOAD_MAX)
        return FRAME_BROKEN;
    progress = receive_up_to(frame, socket_fd, FRAME_HEAD_SIZE + frame_payload_size(frame));
    if (progress == FRAME_WHOLE)
        frame->moved = 0;
    return progress;
}

enum progress frame_send(struct frame *frame, int socket_fd)
{
    for (size_t end = FRAME_HEAD_SIZE + frame_payload_size(frame); frame->moved < end;) {
        ssize_t sent =
            send(socket_fd, frame->bytes + frame->moved, end - frame->moved, MSG_NOSIGNAL);

        if (sent < 0)
            return errno == EAGAIN ? FRAME_PARTIAL : FRAME_BROKEN;
        frame->moved += (size_t)sent;
    }
    return FRAME_WHOLE;
}
