/* When to try again. Times are watz_now_ms() values. */
#ifndef WATZD_TIMING_H
#define WATZD_TIMING_H

#include <stdint.h>

#define NEVER UINT64_MAX
#define SECOND_MS UINT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
/* Between tries at a write that the disk has refused. */
#define DISK_RETRY_MS (2 * SECOND_MS)

static inline uint64_t lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

uint8_t chance(void);

/* Between half and all of the pause, so that a fleet does not call in step. */
uint64_t spread(uint64_t pause_ms, uint8_t chance);

/* The spread pauses before calling a server again, after it has failed for `trouble_ms`. */
uint64_t enrolment_delay(uint64_t trouble_ms, uint8_t chance);
uint64_t reconnect_delay(uint64_t trouble_ms, uint8_t chance);

/* The pause before starting a failed app again. `previous_ms` is 0 for its first failure. */
uint64_t restart_delay(uint64_t previous_ms, uint64_t ran_ms);

#endif
