/* poll_oneoff. Linux does the waiting, but only our own clock says that a time has come. */
#include "runtime/lease.h"
#include "runtime/linear_memory.h"
#include "runtime/wasi/files.h"
#include "runtime/wasi/handles.h"
#include "runtime/wasi/wasi.h"

#define TIME_IS_ABSOLUTE 1U
#define HUNG_UP 1U

enum event_type {
    EVENT_CLOCK,
    EVENT_READ,
    EVENT_WRITE
};

/* These two are laid out as the app sees them, with no padding. */
struct subscription {
    uint64_t user_data;
    uint8_t type, unused[7];
    uint32_t id; /* of a clock or a descriptor */
    uint32_t unused_too;
    uint64_t time;
    uint64_t precision;
    uint16_t flags, unused_last[3];
};

struct event {
    uint64_t user_data;
    uint16_t error;
    uint8_t type, unused[5];
    uint64_t bytes;
    uint64_t flags;
};

struct round {
    uint64_t started, now, wall_clock;
    struct watz_door_poll wanted;
    struct watz_door_poll found;
    bool has_handles;
};

/* Each of the next three says whether the event has come, and otherwise notes what to wait for. */

static bool examine_clock(struct round *round, const struct subscription *clock,
                          struct event *event)
{
    uint64_t reading = round->now - round->started;

    if (clock->id > WASI_CLOCK_THREAD_CPUTIME || clock->flags & ~TIME_IS_ABSOLUTE)
        event->error = WASI_EINVAL;
    else if (clock->id > WASI_CLOCK_MONOTONIC)
        event->error = WASI_ENOTSUP; /* it stands still while the app waits */
    else if (clock->flags)
        reading = clock->id == WASI_CLOCK_REALTIME ? round->wall_clock : round->now;
    if (event->error || reading >= clock->time)
        return true;
    if (clock->time - reading < round->wanted.timeout_ns)
        round->wanted.timeout_ns = clock->time - reading;
    return false;
}

static uint64_t bytes_left(struct watz_descriptor *file)
{
    struct wasi_filestat status;

    if (watz_descriptor_stat(file, &status) || status.size < file->position)
        return 0;
    return status.size - file->position;
}

static bool examine_descriptor(struct round *round, uint32_t fd, bool reads, struct event *event)
{
    const wasi_rights right = reads ? WASI_RIGHT_FD_READ : WASI_RIGHT_FD_WRITE;
    const uint32_t direction = reads ? WATZ_DOOR_READABLE : WATZ_DOOR_WRITABLE;
    struct watz_descriptor *descriptor;

    event->error =
        (uint16_t)watz_descriptor_get(fd, right | WASI_RIGHT_POLL_FD_READWRITE, &descriptor);
    if (event->error)
        return true;
    if (!descriptor->operations->read) {
        event->bytes = reads ? bytes_left(descriptor) : 0;
        return true;
    }

    const uint32_t found = round->found.events[descriptor->handle];
    round->wanted.events[descriptor->handle] |= direction;
    round->has_handles = true;
    event->bytes = reads ? found >> WATZ_DOOR_WAITING_SHIFT : 0;
    event->flags = found & WATZ_DOOR_HUNG_UP ? HUNG_UP : 0;
    return found & direction;
}

static bool examine(struct round *round, const uint8_t *in_app, struct event *event)
{
    struct subscription subscription;

    memcpy(&subscription, in_app, sizeof(subscription));
    *event = (struct event){.user_data = subscription.user_data, .type = subscription.type};
    if (subscription.type == EVENT_CLOCK)
        return examine_clock(round, &subscription, event);
    return examine_descriptor(round, subscription.id, subscription.type == EVENT_READ, event);
}

/* Counts the events that have come, and writes them if there is an `out`. */
static uint32_t collect(struct round *round, const uint8_t *in, uint32_t count, uint8_t *out)
{
    struct event event;
    uint32_t total = 0;

    round->wanted.timeout_ns = WATZ_DOOR_FOR_EVER;
    for (size_t i = 0; i < count; i++) {
        if (!examine(round, in + i * sizeof(struct subscription), &event))
            continue;
        if (out)
            memcpy(out + total * sizeof(event), &event, sizeof(event));
        total++;
    }
    return total;
}

static void read_clocks(struct round *round)
{
    round->now = watz_monotonic_ns();
    round->wall_clock = watz_wall_clock_at(round->now);
}

static wasi_errno ask_linux(struct round *round)
{
    const struct watz_door_header request = {WATZ_DOOR_POLL, 0, 0, sizeof(round->wanted)};
    const uint64_t until_commit = watz_files_commit_if_due();
    const uint64_t until_renewal = watz_lease_keep(0);
    struct watz_bytes reply;

    if (round->wanted.timeout_ns > until_renewal)
        round->wanted.timeout_ns = until_renewal;
    if (round->wanted.timeout_ns > until_commit)
        round->wanted.timeout_ns = until_commit;
    memcpy(watz_door_payload(), &round->wanted, sizeof(round->wanted));
    if (watz_door_call(request, sizeof(round->found), &reply) != WATZ_OK ||
        reply.size != sizeof(round->found))
        return WASI_EIO;
    memcpy(&round->found, reply.data, reply.size);
    read_clocks(round);
    return WASI_SUCCESS;
}

wasi_errno wasi_poll_oneoff(WATZ_CALLER, uint32_t in_at, uint32_t out_at, uint32_t count,
                            uint32_t total_at)
{
    const uint8_t *in = watz_app_bytes(in_at, count * sizeof(struct subscription));
    uint8_t *out = watz_app_bytes(out_at, count * sizeof(struct event));
    uint8_t *total_out = watz_app_bytes(total_at, sizeof(uint32_t));
    struct round round = {0};
    wasi_errno error;

    if (count == 0)
        return WASI_EINVAL;
    if (!in || !out || !total_out)
        return WASI_EFAULT;
    for (size_t i = 0; i < count; i++)
        if (in[i * sizeof(struct subscription) + offsetof(struct subscription, type)] > EVENT_WRITE)
            return WASI_EINVAL;

    read_clocks(&round);
    round.started = round.now;

    uint32_t total = collect(&round, in, count, NULL);
    if (total)
        round.wanted.timeout_ns = 0;
    if (total == 0 || round.has_handles) {
        do {
            if ((error = ask_linux(&round)))
                return error;
        } while (collect(&round, in, count, NULL) == 0);
    }
    watz_store32(total_out, collect(&round, in, count, out));
    return WASI_SUCCESS;
}
