/* The clock for time-outs and retries. */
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

#endif
