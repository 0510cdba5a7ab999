#include "wire/standing.h"

/* Each slice is one write of the record, and a power cut loses the rest of one. */
#define SLICES 8U
#define FIRST_SLICE (600 * WATZ_NANOSECONDS)
#define MARGIN_MAX (120 * WATZ_NANOSECONDS)

static uint64_t lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t greater(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

watz_code watz_floors_apply(struct watz_floors *floors, const struct watz_launch_terms *terms)
{
    floors->version = greater(floors->version, terms->least.version);
    floors->sequence = greater(floors->sequence, terms->least.sequence);
    if (terms->own.version < floors->version)
        return WATZ_VERSION_WITHDRAWN;
    return terms->own.sequence < floors->sequence ? WATZ_LAUNCH_TOO_OLD : WATZ_OK;
}

static uint64_t margin_of(const struct watz_lease *lease)
{
    return lesser(lease->length / SLICES / 4, MARGIN_MAX);
}

/* Slices double as an instance grows old, so that short runs waste little of a long lease. */
static void pay(struct watz_lease *lease, struct watz_meter *meter, uint64_t now)
{
    if (!meter->paid_until)
        *meter = (struct watz_meter){now, now};
    if (meter->paid_until > now + margin_of(lease))
        return;

    const uint64_t owed = now - lesser(meter->paid_until, now);
    const uint64_t slice =
        lesser(greater(now - meter->started, FIRST_SLICE), lease->length / SLICES);
    const uint64_t amount = lesser(owed + slice, lease->left);

    lease->left -= amount;
    meter->paid_until += amount;
}

/* What is stored is the same after each renewal, so a board that is online writes nothing. */
static void grant(struct watz_lease *lease, struct watz_meter *meter, uint64_t length,
                  uint64_t began)
{
    *lease = (struct watz_lease){length, length - length / SLICES};
    *meter = (struct watz_meter){began, began + length / SLICES};
}

void watz_lease_apply(struct watz_lease *lease, struct watz_meter *meter,
                      struct watz_lease_call *call, uint64_t now)
{
    if (call->action == WATZ_LEASE_GRANT)
        grant(lease, meter, call->seconds * WATZ_NANOSECONDS, now - lesser(call->age, now));
    if (call->action == WATZ_LEASE_END) {
        lease->left = 0;
        meter->paid_until = lesser(meter->paid_until, now);
    }
    if (!lease->length)
        *meter = (struct watz_meter){0};
    else if (call->action != WATZ_LEASE_READ && lease->left)
        pay(lease, meter, now);
    call->paid = greater(meter->paid_until, now) - now;
    call->margin = margin_of(lease);
}
