#include "agent/watzd/reconcile.h"

#include "agent/watzd/timing.h"

static enum action once_stopped(enum life life, enum action then)
{
    if (life == LIFE_RUNNING)
        return ACTION_STOP;
    return life == LIFE_STOPPING ? ACTION_NONE : then;
}

struct decision reconcile(const struct app_facts *facts, uint64_t now)
{
    struct decision decision = {
        .fetch = facts->difference != DIFFERENCE_REMOVED && !facts->has_desired_bundle,
        .ask_again_at = NEVER,
    };

    if (facts->difference == DIFFERENCE_REMOVED) {
        decision.action = once_stopped(facts->life, ACTION_FORGET);
    } else if (facts->difference == DIFFERENCE_LAUNCH && facts->has_desired_bundle) {
        decision.action = once_stopped(facts->life, ACTION_INSTALL);
    } else if (facts->difference == DIFFERENCE_PAPERS && facts->has_desired_bundle) {
        decision.action = ACTION_INSTALL;
    } else if (facts->has_installed_bundle) {
        /* Until its successor's bundle is here, the installed version is looked after as ever. */
        if (facts->life == LIFE_NEW || (facts->life == LIFE_FAILED && now >= facts->retry_at))
            decision.action = ACTION_START;
        else if (facts->life == LIFE_FAILED)
            decision.ask_again_at = facts->retry_at;
    }
    return decision;
}
