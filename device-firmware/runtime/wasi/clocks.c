/* Clocks, which are read without leaving the secure world. */
#include "runtime/app.h"
#include "runtime/linear_memory.h"
#include "runtime/port.h"
#include "runtime/wasi/wasi.h"

/* The two CPU-time clocks follow these; the secure world keeps no such account. */
enum {
    CLOCK_WALL,
    CLOCK_STEADY
};

/* One tick of an 8 MHz counter, the slowest on a board that WATZ aims at. */
#define RESOLUTION_NS 125U

static wasi_errno give(uint32_t clock, uint32_t at, uint64_t nanoseconds)
{
    uint8_t *out = watz_app_bytes(at, sizeof(nanoseconds));

    if (clock > CLOCK_STEADY)
        return WASI_EINVAL;
    if (!out)
        return WASI_EFAULT;
    watz_store64(out, nanoseconds);
    return WASI_SUCCESS;
}

uint64_t watz_wall_clock_ns(void)
{
    return watz_app()->wall_clock_offset + watz_port_monotonic_ns();
}

wasi_errno wasi_clock_res_get(WATZ_CALLER, uint32_t clock, uint32_t resolution_at)
{
    return give(clock, resolution_at, RESOLUTION_NS);
}

wasi_errno wasi_clock_time_get(WATZ_CALLER, uint32_t clock, uint64_t precision, uint32_t time_at)
{
    const uint64_t offset = clock == CLOCK_WALL ? watz_app()->wall_clock_offset : 0;

    (void)precision;
    return give(clock, time_at, offset + watz_port_monotonic_ns());
}
