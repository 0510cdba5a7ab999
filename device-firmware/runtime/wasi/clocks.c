/* Clocks, which are read without leaving the secure world. */
#include "runtime/linear_memory.h"
#include "runtime/wasi/wasi.h"

/* One tick of an 8 MHz counter, the slowest on a board that WATZ aims at. */
#define RESOLUTION_NS 125U

static wasi_errno give(uint32_t clock, uint32_t at, uint64_t nanoseconds)
{
    uint8_t *out = watz_app_bytes(at, sizeof(nanoseconds));

    if (clock > WASI_CLOCK_THREAD_CPUTIME)
        return WASI_EINVAL;
    if (!out)
        return WASI_EFAULT;
    watz_store64(out, nanoseconds);
    return WASI_SUCCESS;
}

wasi_errno wasi_clock_res_get(WATZ_CALLER, uint32_t clock, uint32_t resolution_at)
{
    return give(clock, resolution_at, RESOLUTION_NS);
}

wasi_errno wasi_clock_time_get(WATZ_CALLER, uint32_t clock, uint64_t precision, uint32_t time_at)
{
    (void)precision;
    if (clock == WASI_CLOCK_MONOTONIC)
        return give(clock, time_at, watz_monotonic_ns());
    return give(clock, time_at,
                clock == WASI_CLOCK_REALTIME ? watz_wall_clock_ns() : watz_running_ns());
}
