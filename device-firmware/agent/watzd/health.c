#include "agent/watzd/health.h"

#include "agent/watzd/timing.h"

/* For a trial to load and attest. A peer that trickles its answer would otherwise hold it up. */
#define START_PATIENCE_MS (5 * MINUTE_MS)

struct health health_at_fork(uint64_t now)
{
    return (struct health){
        .forked_at = now, .started_at = NEVER, .first_sign_at = NEVER, .last_sign_at = NEVER};
}

static struct health_verdict fails_at(uint64_t time, watz_code code, const char *cause,
                                      uint64_t now)
{
    if (now < time)
        return (struct health_verdict){.ask_again_at = time};
    return (struct health_verdict){.failure = code, .cause = cause, .ask_again_at = NEVER};
}

struct health_verdict health_judge(const struct health *health, bool on_trial, uint64_t now)
{
    const struct health_rules *rules = &health->rules;

    if (health->started_at == NEVER)
        return fails_at(on_trial ? health->forked_at + START_PATIENCE_MS : NEVER, WATZ_UNREACHABLE,
                        "the launch was not attested within 5 minutes", now);
    if (health->said_unhealthy)
        return fails_at(now, WATZ_UNHEALTHY, "the app said that it is unhealthy", now);

    const uint64_t timeout_at = health->started_at + rules->timeout_ms;
    if (rules->interval_ms && health->first_sign_at == NEVER)
        return fails_at(timeout_at, on_trial ? WATZ_CONFIRM_TIMEOUT : WATZ_UNHEALTHY,
                        "the app never said that it is healthy", now);

    const uint64_t silent_at =
        rules->interval_ms ? health->last_sign_at + rules->interval_ms + HEALTH_GRAIN_MS : NEVER;
    struct health_verdict verdict =
        fails_at(silent_at, WATZ_UNHEALTHY, "the app stopped saying that it is healthy", now);
    if (!on_trial || verdict.failure != WATZ_OK)
        return verdict;

    const uint64_t healthy_since = rules->interval_ms ? health->first_sign_at : health->started_at;
    const uint64_t passes_at = health->has_attested ? healthy_since + rules->period_ms : NEVER;
    if (now >= lesser(passes_at, timeout_at) && passes_at > timeout_at)
        return fails_at(now, WATZ_CONFIRM_TIMEOUT, "the app was not healthy for long enough", now);
    verdict.has_passed = now >= passes_at;
    if (!verdict.has_passed)
        verdict.ask_again_at = lesser(silent_at, lesser(passes_at, timeout_at));
    return verdict;
}
