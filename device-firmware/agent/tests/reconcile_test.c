/* watzd's decisions, as tables. Prints each claim that does not hold. */
#include "agent/watzd/health.h"
#include "agent/watzd/reconcile.h"
#include "agent/watzd/timing.h"

#include <stdio.h>
#include <stdlib.h>

#define NOW 5000
#define COUNT(table) (sizeof(table) / sizeof((table)[0]))

/* A board that is online, with its desired state stored. */
#define WELL .is_online = true, .is_stored = true
#define SETTLED .wish = WISH_CONFIRMED, WELL, .has_desired_bundle = true, .has_fallback = true
#define FETCHING .wish = WISH_NEW, WELL, .has_fallback = true
#define FETCHED FETCHING, .has_desired_bundle = true
#define FIRST .wish = WISH_NEW, .is_stored = true, .has_desired_bundle = true

static const struct {
    const char *claim;
    struct app_facts facts;
    struct decision expected; /* action, wants the bundle, when to ask again */
} decisions[] = {
    {"a confirmed app is started", {SETTLED}, {ACTION_START_CONFIRMED, true, NEVER}},
    {"a running app is left alone", {SETTLED, .role = ROLE_CONFIRMED}, {ACTION_NONE, true, NEVER}},
    {"an app that exited stays so", {SETTLED, .has_exited = true}, {ACTION_NONE, true, NEVER}},
    {"a failed app waits for its time",
     {SETTLED, .restart_at = NOW + 1},
     {ACTION_NONE, true, NOW + 1}},
    {"a failed app is started again",
     {SETTLED, .restart_at = NOW},
     {ACTION_START_CONFIRMED, true, NEVER}},
    {"a lost bundle is fetched before the next start",
     {.wish = WISH_CONFIRMED, WELL},
     {ACTION_NONE, true, NEVER}},
    {"new signatures are taken with no stop",
     {SETTLED, .role = ROLE_CONFIRMED, .has_old_papers = true},
     {ACTION_CONFIRM, true, NEVER}},
    {"a full disk does not keep an app from starting",
     {SETTLED, .has_old_papers = true, .advance_at = NOW + 1},
     {ACTION_START_CONFIRMED, true, NOW + 1}},
    {"an app that is wanted back waits for its stop",
     {SETTLED, .role = ROLE_STOPPING},
     {ACTION_NONE, true, NEVER}},
    {"the old launch runs during the download",
     {FETCHING, .role = ROLE_CONFIRMED},
     {ACTION_NONE, true, NEVER}},
    {"the old launch is started during the download",
     {FETCHING},
     {ACTION_START_CONFIRMED, true, NEVER}},
    {"a trial is noted before the old launch stops",
     {FETCHED, .role = ROLE_CONFIRMED},
     {ACTION_BEGIN_TRIAL, true, NEVER}},
    {"a trial does not wait out the old launch's failure",
     {FETCHED, .restart_at = NOW + 1},
     {ACTION_BEGIN_TRIAL, true, NEVER}},
    {"the old launch then stops",
     {FETCHED, .role = ROLE_CONFIRMED, .trial = TRIAL_BEGUN},
     {ACTION_STOP, true, NEVER}},
    {"the trial waits for that",
     {FETCHED, .role = ROLE_STOPPING, .trial = TRIAL_BEGUN},
     {ACTION_NONE, true, NEVER}},
    {"and then starts", {FETCHED, .trial = TRIAL_BEGUN}, {ACTION_START_TRIAL, true, NEVER}},
    {"a trial is left alone",
     {FETCHED, .role = ROLE_TRIAL, .trial = TRIAL_BEGUN},
     {ACTION_NONE, true, NEVER}},
    {"a passed trial is confirmed, offline too",
     {FIRST, .role = ROLE_TRIAL, .trial = TRIAL_PASSED},
     {ACTION_CONFIRM, true, NEVER}},
    {"the old launch does not follow a passed trial",
     {FETCHED, .trial = TRIAL_PASSED, .advance_at = NOW + 1},
     {ACTION_NONE, true, NOW + 1}},
    {"a failed trial goes back, and drops its bundle",
     {FETCHED, .trial = TRIAL_FAILED},
     {ACTION_START_CONFIRMED, false, NEVER}},
    {"and is not tried again",
     {FETCHED, .role = ROLE_CONFIRMED, .trial = TRIAL_FAILED},
     {ACTION_NONE, false, NEVER}},
    {"with no fallback, it waits for its time",
     {FIRST, .trial = TRIAL_FAILED, .advance_at = NOW + 1},
     {ACTION_NONE, true, NOW + 1}},
    {"and is tried again",
     {FIRST, .trial = TRIAL_FAILED, .advance_at = NOW},
     {ACTION_BEGIN_TRIAL, true, NEVER}},
    {"offline, the old launch is started",
     {FIRST, .has_fallback = true},
     {ACTION_START_CONFIRMED, true, NEVER}},
    {"the old launch runs while a trial is put off",
     {FETCHED, .advance_at = NOW + 1},
     {ACTION_START_CONFIRMED, true, NOW + 1}},
    {"no trial begins for a state that is not stored",
     {.wish = WISH_NEW, .is_online = true, .has_desired_bundle = true},
     {ACTION_NONE, true, NEVER}},
    {"what is no longer wanted is stopped",
     {FETCHING, .role = ROLE_UNWANTED},
     {ACTION_STOP, true, NEVER}},
    {"a stopped app is stopped",
     {.wish = WISH_STOPPED, .role = ROLE_TRIAL},
     {ACTION_STOP, false, NEVER}},
    {"and stays so", {.wish = WISH_STOPPED, .has_fallback = true}, {ACTION_NONE, false, NEVER}},
    {"a removed app is stopped",
     {.wish = WISH_REMOVED, .role = ROLE_CONFIRMED},
     {ACTION_STOP, false, NEVER}},
    {"only once", {.wish = WISH_REMOVED, .role = ROLE_STOPPING}, {ACTION_NONE, false, NEVER}},
    {"and is then forgotten",
     {.wish = WISH_REMOVED, .has_fallback = true},
     {ACTION_FORGET, false, NEVER}},
};

/* Each is forked at 0. Its period is 2 s, and its timeout 10 s. */
static const struct {
    const char *claim;
    uint64_t interval_ms, started_at, first_sign_at, last_sign_at, now;
    bool on_trial, has_attested;
    bool has_passed;
    watz_code failure;
    uint64_t ask_again_at;
} verdicts[] = {
    {"loading is not on the clock", 0, NEVER, NEVER, NEVER, 20000, true, false, false, WATZ_OK,
     300000},
    {"but it has an end", 0, NEVER, NEVER, NEVER, 300000, true, false, false, WATZ_UNREACHABLE,
     NEVER},
    {"the period counts from the start", 0, 1000, NEVER, NEVER, 2999, true, true, false, WATZ_OK,
     3000},
    {"and then the trial has passed", 0, 1000, NEVER, NEVER, 3000, true, true, true, WATZ_OK,
     NEVER},
    {"even if watzd looks late", 0, 1000, NEVER, NEVER, 99000, true, true, true, WATZ_OK, NEVER},
    {"no trial passes unattested", 0, 1000, NEVER, NEVER, 3000, true, false, false, WATZ_OK, 11000},
    {"it times out", 0, 1000, NEVER, NEVER, 11000, true, false, false, WATZ_CONFIRM_TIMEOUT, NEVER},
    {"the first sign may take long", 1000, 0, NEVER, NEVER, 9999, true, true, false, WATZ_OK,
     10000},
    {"but not for ever", 1000, 0, NEVER, NEVER, 10000, true, true, false, WATZ_CONFIRM_TIMEOUT,
     NEVER},
    {"nor after a restart", 1000, 0, NEVER, NEVER, 10000, false, false, false, WATZ_UNHEALTHY,
     NEVER},
    {"the period counts from the first sign", 1000, 0, 5000, 6500, 6999, true, true, false, WATZ_OK,
     7000},
    {"signs for the period pass", 1000, 0, 5000, 6500, 7000, true, true, true, WATZ_OK, 7600},
    {"a late first sign times out", 1000, 0, 9000, 9900, 10000, true, true, false,
     WATZ_CONFIRM_TIMEOUT, NEVER},
    {"silence fails a trial", 1000, 0, 5000, 5000, 7000, true, true, false, WATZ_UNHEALTHY, NEVER},
    {"and a confirmed launch", 1000, 0, 5000, 90000, 91100, false, false, false, WATZ_UNHEALTHY,
     NEVER},
    {"no sign is due without an interval", 0, 0, 1, 1, 90000, false, false, false, WATZ_OK, NEVER},
};

static bool check(const char *claim, bool holds)
{
    if (!holds)
        printf("not so: %s\n", claim);
    return holds;
}

static bool check_delays(void)
{
    const uint64_t day = MINUTE_MS * 60 * 24;
    const struct {
        const char *claim;
        uint64_t found, expected;
    } delays[] = {
        {"the first retry is quick", enrolment_delay(0, UINT8_MAX), 250},
        {"retries stay quick for minutes", enrolment_delay(4 * MINUTE_MS, UINT8_MAX),
         2 * SECOND_MS},
        {"retries then slow down", enrolment_delay(15 * MINUTE_MS, UINT8_MAX), 62 * SECOND_MS},
        {"retries never cease", enrolment_delay(day, UINT8_MAX), 10 * MINUTE_MS},
        {"chance takes off up to half", enrolment_delay(day, 0), 5 * MINUTE_MS},
        {"the first reconnection is quick", reconnect_delay(0, UINT8_MAX), 250},
        {"reconnections back off", reconnect_delay(MINUTE_MS, UINT8_MAX), 15250},
        {"and are spread", reconnect_delay(MINUTE_MS, 0), 7625},
        {"reconnections never cease", reconnect_delay(day, UINT8_MAX), 5 * MINUTE_MS},
        {"the first restart is quick", restart_delay(0, 0), SECOND_MS},
        {"restarts slow down", restart_delay(4 * SECOND_MS, 10), 8 * SECOND_MS},
        {"restarts never cease", restart_delay(5 * MINUTE_MS, 10), 5 * MINUTE_MS},
        {"a steady run is a fresh start", restart_delay(5 * MINUTE_MS, MINUTE_MS), SECOND_MS},
    };
    bool passed = true;

    for (size_t i = 0; i < COUNT(delays); i++)
        passed &= check(delays[i].claim, delays[i].found == delays[i].expected);
    return passed;
}

static bool check_verdicts(void)
{
    bool passed = true;

    for (size_t i = 0; i < COUNT(verdicts); i++) {
        const struct health health = {
            .rules = {2 * SECOND_MS, verdicts[i].interval_ms, 10 * SECOND_MS},
            .started_at = verdicts[i].started_at,
            .first_sign_at = verdicts[i].first_sign_at,
            .last_sign_at = verdicts[i].last_sign_at,
            .has_attested = verdicts[i].has_attested,
        };
        const struct health_verdict found =
            health_judge(&health, verdicts[i].on_trial, verdicts[i].now);

        passed &= check(verdicts[i].claim, found.failure == verdicts[i].failure &&
                                               found.has_passed == verdicts[i].has_passed &&
                                               found.ask_again_at == verdicts[i].ask_again_at);
    }
    return passed;
}

int main(void)
{
    bool passed = check_delays();

    passed &= check_verdicts();

    for (size_t i = 0; i < COUNT(decisions); i++) {
        const struct decision *expected = &decisions[i].expected;
        struct decision found = reconcile(&decisions[i].facts, NOW);

        passed &= check(decisions[i].claim, found.action == expected->action &&
                                                found.wants_bundle == expected->wants_bundle &&
                                                found.ask_again_at == expected->ask_again_at);
    }
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
