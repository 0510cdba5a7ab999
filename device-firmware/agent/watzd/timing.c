#include "agent/watzd/timing.h"

#include "wire/crypto.h"

/* For this long someone may well be watching the board, and about to endorse it. */
#define EAGER_MS (5 * MINUTE_MS)
#define EAGER_DELAY_MAX_MS (2 * SECOND_MS)
#define FIRST_DELAY_MS 250U
#define DELAY_MAX_MS (10 * MINUTE_MS)
#define RECONNECT_DELAY_MAX_MS (5 * MINUTE_MS)

#define RESTART_DELAY_MAX_MS (5 * MINUTE_MS)
#define STEADY_RUN_MS MINUTE_MS

uint8_t chance(void)
{
    uint8_t drawn = UINT8_MAX;

    watz_random(&drawn, 1);
    return drawn;
}

uint64_t spread(uint64_t pause_ms, uint8_t chance)
{
    return pause_ms / 2 + pause_ms / 2 * chance / UINT8_MAX;
}

uint64_t enrolment_delay(uint64_t trouble_ms, uint8_t chance)
{
    uint64_t delay = trouble_ms < EAGER_MS
                         ? lesser(FIRST_DELAY_MS + trouble_ms / 4, EAGER_DELAY_MAX_MS)
                         : lesser(EAGER_DELAY_MAX_MS + (trouble_ms - EAGER_MS) / 10, DELAY_MAX_MS);

    return spread(delay, chance);
}

uint64_t reconnect_delay(uint64_t trouble_ms, uint8_t chance)
{
    return spread(lesser(FIRST_DELAY_MS + trouble_ms / 4, RECONNECT_DELAY_MAX_MS), chance);
}

uint64_t restart_delay(uint64_t previous_ms, uint64_t ran_ms)
{
    if (previous_ms == 0 || ran_ms >= STEADY_RUN_MS)
        return SECOND_MS;
    return lesser(2 * previous_ms, RESTART_DELAY_MAX_MS);
}
