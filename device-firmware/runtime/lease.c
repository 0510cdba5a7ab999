#include "runtime/lease.h"

#include "runtime/app.h"
#include "runtime/channel.h"
#include "runtime/clock.h"
#include "runtime/door.h"
#include "runtime/engine.h"
#include "runtime/port.h"
#include "runtime/port_storage.h"
#include "runtime/wasi/files.h"

#define NANOSECONDS_PER_MS 1000000U

static uint64_t margin; /* 0 while there is no lease */
static uint64_t due;
/* Our own requests pass the door too. */
static bool is_busy;

/* Returns false if there is a lease, and no paid time. */
static bool apply(struct watz_lease_call call)
{
    if (watz_is_name(watz_app()->launch.app) && watz_port_lease(&call) != WATZ_OK)
        watz_engine_exit(WATZ_FAILED, 0, "the board can't read or write this app's record");

    /* Half-way, so that a renewal comes before the next slice is paid for, and saves that write. */
    const uint64_t pause = (call.paid > call.margin ? call.paid : call.margin) / 2;
    due = watz_monotonic_ns() + (pause < call.paid ? pause : call.paid);

    if (call.margin && call.margin != margin) {
        const uint32_t period = (uint32_t)(call.margin / 2 / NANOSECONDS_PER_MS);
        const bool was_busy = is_busy;

        is_busy = true;
        watz_door_call((struct watz_door_header){WATZ_DOOR_LEASE, 0, period, 0}, 0, NULL);
        is_busy = was_busy;
    }
    margin = call.margin;
    return !call.margin || call.paid;
}

static bool act(enum watz_lease_action action)
{
    return apply((struct watz_lease_call){.action = action});
}

static void grant(uint32_t seconds, uint64_t asked_at)
{
    const uint64_t age = watz_monotonic_ns() - asked_at;

    if (!apply(
            (struct watz_lease_call){.action = WATZ_LEASE_GRANT, .seconds = seconds, .age = age}))
        watz_engine_exit(WATZ_LEASE_EXPIRED, 0, "");
}

bool watz_lease_pay(void)
{
    return act(WATZ_LEASE_PAY);
}

void watz_lease_hear(watz_code verdict, uint32_t seconds, uint64_t asked_at)
{
    if (verdict == WATZ_DEVICE_REVOKED && !act(WATZ_LEASE_END))
        watz_engine_exit(WATZ_DEVICE_REVOKED, 0, "");
    if (verdict == WATZ_OK && seconds)
        grant(seconds, asked_at);
}

watz_code watz_lease_attest(uint8_t *code_key)
{
    struct watz_channel channel;
    size_t size = 0;

    is_busy = true;
    act(WATZ_LEASE_READ);

    watz_code code = watz_channel_attest(
        &channel, watz_text(margin ? WATZ_ASK_RENEWAL : WATZ_ASK_LAUNCH), false);
    /* Only this answer lifts a lease. A secret that has none says nothing of the others. */
    if (code == WATZ_OK && margin && !channel.head.lease)
        grant(0, channel.asked_at);
    if (code == WATZ_OK && code_key &&
        (code = watz_channel_receive(&channel, code_key, WATZ_GCM_KEY_SIZE, &size)) == WATZ_OK &&
        size != WATZ_GCM_KEY_SIZE)
        code = WATZ_MALFORMED;
    watz_channel_close(&channel);
    is_busy = false;
    return code;
}

static void renew_or_pay(size_t kept)
{
    uint8_t *payload = watz_port_reallocate(NULL, kept + 1);

    if (!payload)
        watz_engine_exit(WATZ_OUT_OF_MEMORY, 0, "the lease could not be renewed");
    memcpy(payload, watz_door_payload(), kept);
    /* The verifier may keep us waiting past the lease's end, when the core allows no commit. */
    watz_files_commit();
    watz_lease_attest(NULL);
    /* After a renewal too, as a slow one may have used up its own first slice. */
    if (!watz_lease_pay())
        watz_engine_exit(WATZ_LEASE_EXPIRED, 0, "");
    memcpy(watz_door_payload(), payload, kept);
    watz_port_free(payload);
}

uint64_t watz_lease_keep(size_t kept)
{
    if (!margin || is_busy)
        return WATZ_DOOR_FOR_EVER;

    uint64_t now = watz_monotonic_ns();
    if (now >= due) {
        renew_or_pay(kept);
        now = watz_monotonic_ns();
    }
    return now < due ? due - now : 0;
}

void watz_lease_let_go(void)
{
    is_busy = true;
}
