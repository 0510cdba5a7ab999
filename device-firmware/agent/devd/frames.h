/* The frames of watz-devd's channel: a type byte, a big-endian 32-bit length, then the bytes. */
#ifndef WATZ_DEVD_FRAMES_H
#define WATZ_DEVD_FRAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FRAME_HEAD_SIZE 5U
#define FRAME_PAYLOAD_MAX 65536U

enum frame_type {
    FRAME_TOKEN = 1,
    FRAME_COMMAND = 2,
    FRAME_STDIN = 3,
    FRAME_STDOUT = 4,
    FRAME_STDERR = 5,
    FRAME_EXIT = 6,
};

/* One frame on its way in or out. */
struct frame {
    size_t moved; /* how much of it, head included, has crossed the socket */
    uint8_t bytes[FRAME_HEAD_SIZE + FRAME_PAYLOAD_MAX];
};

enum progress {
    FRAME_BROKEN,
    FRAME_PARTIAL,
    FRAME_WHOLE,
};

uint8_t *frame_payload(struct frame *frame);
size_t frame_payload_size(const struct frame *frame);

/* Puts a head before a payload that is already in place. */
void frame_prepare(struct frame *frame, enum frame_type type, size_t payload_size);

/* These go as far as the socket lets them. A frame of another type is FRAME_BROKEN. */
enum progress frame_receive(struct frame *frame, int socket_fd, enum frame_type type);
enum progress frame_send(struct frame *frame, int socket_fd);

#endif
