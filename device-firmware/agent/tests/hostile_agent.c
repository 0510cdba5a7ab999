/*
 * Linked into watzctl, this makes an agent that serves each request and then, one time in five,
 * lies about it. $WATZ_LIES is the seed. On the host port, the counter jumps back as well.
 */
#include "door/server.h"
#include "wire/wasi_errno.h"

#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

void __real_watz_door_serve(struct watz_door *door, struct watz_door_message *message);

static uint32_t below(uint32_t limit)
{
    static unsigned short state[3];
    const char *seed = getenv("WATZ_LIES");

    if (!state[0] && !state[1] && !state[2])
        state[2] = (unsigned short)strtoul(seed ? seed : "1", NULL, 10);
    return (uint32_t)nrand48(state) % limit;
}

static uint32_t near_or_far(uint32_t honest)
{
    const uint32_t numbers[] = {0,
                                1,
                                honest - 1,
                                honest + 1,
                                2 * honest,
                                101,
                                102,
                                below(1U << 17),
                                WATZ_DOOR_PAYLOAD_MAX,
                                WATZ_DOOR_PAYLOAD_MAX + 1,
                                INT32_MAX,
                                UINT32_MAX};

    return numbers[below(COUNT(numbers))];
}

static void lie(struct watz_door_shared *shared, const struct watz_door_message *previous)
{
    struct watz_door_header *header = &shared->message.header;
    uint8_t *payload = shared->message.payload;
    uint32_t count;

    switch (below(11)) {
    case 0:
        header->type = near_or_far(header->type);
        break;
    case 1:
        header->handle = near_or_far(header->handle);
        break;
    case 2:
        header->value = near_or_far(header->value);
        break;
    case 3:
        header->value = WATZ_DOOR_ERRNO_BASE + (below(2) ? WASI_EFAULT : below(100));
        break;
    case 4:
    case 5:
        header->value = WATZ_OK;
        header->length = near_or_far(header->length);
        break;
    case 6:
        memcpy(&count, payload, sizeof(count));
        count = near_or_far(count);
        memcpy(payload, &count, sizeof(count));
        break;
    case 7:
        payload[below(header->length + 1) % WATZ_DOOR_PAYLOAD_MAX] ^= 1;
        break;
    case 8:
        memset(payload, 0xff, WATZ_DOOR_PAYLOAD_MAX);
        break;
    case 9:
        shared->message = *previous;
        break;
    default:
        shared->output.failed = near_or_far(0);
    }
}

void __wrap_watz_door_serve(struct watz_door *door, struct watz_door_message *message)
{
    static struct watz_door_message previous;
    const uint32_t type = message->header.type;
    const bool is_verdict = type == WATZ_DOOR_WRITE && message->header.handle == 1;

    /* Says at once that a wait is over. */
    if (type == WATZ_DOOR_POLL && below(2))
        memset(message->payload, 0, sizeof(uint64_t));
    __real_watz_door_serve(door, message);

    /* The app must start, and its verdict must get out. */
    if (type == WATZ_DOOR_LISTEN || is_verdict || below(5))
        previous = *message;
    else
        lie((struct watz_door_shared *)message, &previous);
}

#ifdef WATZ_HOST_PORT
uint64_t __real_watz_port_monotonic_ns(void);

uint64_t __wrap_watz_port_monotonic_ns(void)
{
    static uint64_t lost;

    if (below(20) == 0)
        lost += 10000000;
    return __real_watz_port_monotonic_ns() + (1ULL << 50) - lost;
}
#endif
