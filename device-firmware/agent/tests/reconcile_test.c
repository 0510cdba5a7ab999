/* watzd's decisions, as tables. Prints each claim that does not hold. */
#include "agent/watzd/reconcile.h"
#include "agent/watzd/timing.h"

#include <stdio.h>
#include <stdlib.h>

#define NOW 5000
#define COUNT(table) (sizeof(table) / sizeof((table)[0]))

static const struct {
    const char *claim;
    struct app_facts facts; /* difference, life, desired bundle, installed bundle, retry time */
    struct decision expected;
} decisions[] = {
    {"a new app is fetched",
     {DIFFERENCE_LAUNCH, LIFE_NEW, false, false, 0},
     {ACTION_NONE, true, NEVER}},
    {"a fetched app is installed",
     {DIFFERENCE_LAUNCH, LIFE_NEW, true, false, 0},
     {ACTION_INSTALL, false, NEVER}},
    {"an installed app is started",
     {DIFFERENCE_NONE, LIFE_NEW, true, true, 0},
     {ACTION_START, false, NEVER}},
    {"a running app is left alone",
     {DIFFERENCE_NONE, LIFE_RUNNING, true, true, 0},
     {ACTION_NONE, false, NEVER}},
    {"an app that exited stays so",
     {DIFFERENCE_NONE, LIFE_EXITED, true, true, 0},
     {ACTION_NONE, false, NEVER}},
    {"a failed app waits for its time",
     {DIFFERENCE_NONE, LIFE_FAILED, true, true, NOW + 1},
     {ACTION_NONE, false, NOW + 1}},
    {"a failed app is started again",
     {DIFFERENCE_NONE, LIFE_FAILED, true, true, NOW},
     {ACTION_START, false, NEVER}},
    {"a lost bundle is fetched before the next start",
     {DIFFERENCE_NONE, LIFE_FAILED, false, false, NOW},
     {ACTION_NONE, true, NEVER}},
    {"the old version runs until the new bundle is here",
     {DIFFERENCE_LAUNCH, LIFE_RUNNING, false, true, 0},
     {ACTION_NONE, true, NEVER}},
    {"a boot in the middle of an upgrade starts the old version",
     {DIFFERENCE_LAUNCH, LIFE_NEW, false, true, 0},
     {ACTION_START, true, NEVER}},
    {"the old version is restarted in the middle of an upgrade",
     {DIFFERENCE_LAUNCH, LIFE_FAILED, false, true, NOW},
     {ACTION_START, true, NEVER}},
    {"the old version is stopped once the new bundle is here",
     {DIFFERENCE_LAUNCH, LIFE_RUNNING, true, true, 0},
     {ACTION_STOP, false, NEVER}},
    {"the new version waits for the old one to end",
     {DIFFERENCE_LAUNCH, LIFE_STOPPING, true, true, 0},
     {ACTION_NONE, false, NEVER}},
    {"a new launch record replaces an app that exited",
     {DIFFERENCE_LAUNCH, LIFE_EXITED, true, true, 0},
     {ACTION_INSTALL, false, NEVER}},
    {"a new launch record does not wait out a failure",
     {DIFFERENCE_LAUNCH, LIFE_FAILED, true, true, NOW + 1},
     {ACTION_INSTALL, false, NEVER}},
    {"a change to another app does not stop this one",
     {DIFFERENCE_PAPERS, LIFE_RUNNING, true, true, 0},
     {ACTION_INSTALL, false, NEVER}},
    {"a recompiled bundle is fetched beside the running app",
     {DIFFERENCE_PAPERS, LIFE_RUNNING, false, true, 0},
     {ACTION_NONE, true, NEVER}},
    {"an app that is wanted back waits for its stop",
     {DIFFERENCE_NONE, LIFE_STOPPING, true, true, 0},
     {ACTION_NONE, false, NEVER}},
    {"a removed app is stopped",
     {DIFFERENCE_REMOVED, LIFE_RUNNING, false, true, 0},
     {ACTION_STOP, false, NEVER}},
    {"a removed app is stopped only once",
     {DIFFERENCE_REMOVED, LIFE_STOPPING, false, true, 0},
     {ACTION_NONE, false, NEVER}},
    {"a removed app is not restarted",
     {DIFFERENCE_REMOVED, LIFE_FAILED, false, true, NOW},
     {ACTION_FORGET, false, NEVER}},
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
        {"the first retry is quick", network_delay(0, UINT8_MAX), 250},
        {"retries stay quick for minutes", network_delay(4 * MINUTE_MS, UINT8_MAX), 2 * SECOND_MS},
        {"retries then slow down", network_delay(15 * MINUTE_MS, UINT8_MAX), 62 * SECOND_MS},
        {"retries never cease", network_delay(day, UINT8_MAX), 10 * MINUTE_MS},
        {"chance takes off up to half", network_delay(day, 0), 5 * MINUTE_MS},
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

int main(void)
{
    bool passed = check_delays();

    for (size_t i = 0; i < COUNT(decisions); i++) {
        const struct decision *expected = &decisions[i].expected;
        struct decision found = reconcile(&decisions[i].facts, NOW);

        passed &= check(decisions[i].claim, found.action == expected->action &&
                                                found.fetch == expected->fetch &&
                                                found.ask_again_at == expected->ask_again_at);
    }
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
