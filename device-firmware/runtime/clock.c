#include "runtime/clock.h"

#include "runtime/port.h"

static uint64_t wall_clock_offset;

/* Kept only once the app has asked, so that no other app pays two readings for each request. */
static struct {
    bool is_kept;
    uint64_t paused_at;
    uint64_t not_running;
} account;

uint64_t watz_monotonic_ns(void)
{
    static uint64_t last, lost;
    const uint64_t now = watz_port_monotonic_ns() + lost;

    if (now < last)
        lost += last - now;
    else
        last = now;
    return last;
}

uint64_t watz_wall_clock_ns(void)
{
    return watz_wall_clock_at(watz_monotonic_ns());
}

uint64_t watz_wall_clock_at(uint64_t monotonic)
{
    return wall_clock_offset + monotonic;
}

void watz_wall_clock_set(uint64_t now)
{
    wall_clock_offset = now - watz_monotonic_ns();
}

uint64_t watz_running_ns(void)
{
    const uint64_t now = watz_monotonic_ns();

    if (!account.is_kept) {
        account.is_kept = true;
        account.not_running = now;
    }
    return now - account.not_running;
}

void watz_running_pause(void)
{
    if (account.is_kept)
        account.paused_at = watz_monotonic_ns();
}

void watz_running_resume(void)
{
    if (account.is_kept)
        account.not_running += watz_monotonic_ns() - account.paused_at;
}
