#include "agent/watzd/reconcile.h"

#include "agent/watzd/timing.h"

bool is_rolled_back(const struct app_facts *facts)
{
    return facts->wish == WISH_NEW && facts->trial == TRIAL_FAILED && facts->has_fallback;
}

static enum action once_stopped(enum role role, enum action then)
{
    if (role == ROLE_NONE)
        return then;
    return role == ROLE_STOPPING ? ACTION_NONE : ACTION_STOP;
}

/* The step towards the desired launch, leaving aside when. */
static enum action advance(const struct app_facts *facts)
{
    if (!facts->is_stored || !facts->has_desired_bundle || is_rolled_back(facts))
        return ACTION_NONE;
    if (facts->wish == WISH_CONFIRMED)
        return facts->has_old_papers ? ACTION_CONFIRM : ACTION_NONE;
    if (facts->trial == TRIAL_PASSED)
        return ACTION_CONFIRM;
    if (facts->role == ROLE_TRIAL)
        return ACTION_NONE;
    if (facts->trial == TRIAL_BEGUN)
        return once_stopped(facts->role, ACTION_START_TRIAL);
    /* A trial must attest, so a working app is not given up for one while the board is offline. */
    return facts->is_online || !facts->has_fallback ? ACTION_BEGIN_TRIAL : ACTION_NONE;
}

/* Until a trial takes its place, the confirmed launch is looked after as ever. */
static enum action maintain(const struct app_facts *facts)
{
    const bool is_idle = facts->role == ROLE_NONE && facts->trial != TRIAL_PASSED;

    return is_idle && facts->has_fallback && !facts->has_exited ? ACTION_START_CONFIRMED
                                                                : ACTION_NONE;
}

static void propose(struct decision *decision, enum action action, uint64_t at, uint64_t now)
{
    if (action == ACTION_NONE || decision->action != ACTION_NONE)
        return;
    if (now >= at)
        decision->action = action;
    else
        decision->ask_again_at = lesser(decision->ask_again_at, at);
}

struct decision reconcile(const struct app_facts *facts, uint64_t now)
{
    struct decision decision = {.ask_again_at = NEVER};

    if (facts->wish == WISH_REMOVED || facts->wish == WISH_STOPPED) {
        decision.action =
            once_stopped(facts->role, facts->wish == WISH_REMOVED ? ACTION_FORGET : ACTION_NONE);
        return decision;
    }
    decision.wants_bundle = !is_rolled_back(facts);
    if (facts->role == ROLE_UNWANTED)
        decision.action = ACTION_STOP;
    propose(&decision, advance(facts), facts->advance_at, now);
    propose(&decision, maintain(facts), facts->restart_at, now);
    return decision;
}
