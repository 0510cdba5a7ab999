#include "agent/watzd/log_rate.h"

#define SCALE 1000ULL

size_t log_rate_allow(struct log_rate *rate, size_t size, uint64_t now_ms)
{
    const uint64_t burst_ms = LOG_BURST_SECONDS * SCALE;
    const uint64_t passed_ms = now_ms - rate->at_ms < burst_ms ? now_ms - rate->at_ms : burst_ms;
    const uint64_t earned = passed_ms * rate->bytes_a_second;

    rate->at_ms = now_ms;
    rate->owed = rate->owed > earned ? rate->owed - earned : 0;

    const uint64_t room = (burst_ms * rate->bytes_a_second - rate->owed) / SCALE;
    if (size > room)
        size = (size_t)room;
    rate->owed += size * SCALE;
    return size;
}
