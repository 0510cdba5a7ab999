/* The runtime's clocks, in nanoseconds. None of them asks Linux. */
#ifndef WATZ_RUNTIME_CLOCK_H
#define WATZ_RUNTIME_CLOCK_H

#include <stdint.h>

/* Never goes back, even if the board's counter does. */
uint64_t watz_monotonic_ns(void);

/* What Linux said at the start, plus the monotonic time since. */
uint64_t watz_wall_clock_ns(void);
uint64_t watz_wall_clock_at(uint64_t monotonic);
void watz_wall_clock_set(uint64_t now);

/* Time since it was first read, less the time at the door. Being preempted counts as running. */
uint64_t watz_running_ns(void);
void watz_running_pause(void);
void watz_running_resume(void);

#endif
