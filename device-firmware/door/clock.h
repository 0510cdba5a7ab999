/* The clock for time-outs and retries, and the one that an app is told at its start. */
#ifndef WATZ_DOOR_CLOCK_H
#define WATZ_DOOR_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t watz_now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static inline uint64_t watz_wall_clock_now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

#endif
