#include "agent/watzd/app.h"

#include "agent/watzd/store.h"
#include "agent/watzd/timing.h"

#include <err.h>
#include <inttypes.h>

#define NOTE_RETRY_MS MINUTE_MS

const struct plan_app *app_launch_in(const struct app *app, const struct plan *plan)
{
    return plan_find(plan, watz_text(app->name));
}

static enum wish wish_for(const struct plan_app *desired, const struct plan_app *confirmed)
{
    if (!desired)
        return WISH_REMOVED;
    if (!desired->desired.run)
        return WISH_STOPPED;
    return confirmed && memcmp(desired->launch_hash, confirmed->launch_hash, WATZ_DIGEST_SIZE) == 0
               ? WISH_CONFIRMED
               : WISH_NEW;
}

static bool has_bundle(const struct plan_app *launch)
{
    return launch && store_has_bundle(launch->desired.bundle_hash);
}

struct app_facts app_facts(const struct app *app, const struct situation *situation)
{
    const struct plan_app *desired = app_launch_in(app, situation->desired);
    const struct plan_app *confirmed = app_launch_in(app, app->confirmed);
    const enum wish wish = wish_for(desired, confirmed);
    const bool is_ruled_out = confirmed && desired && wish != WISH_CONFIRMED &&
                              (app->is_refused || plan_rules_out(desired, confirmed));

    return (struct app_facts){
        .wish = wish,
        .role = app->is_stopping ? ROLE_STOPPING : app->role,
        .trial = app->trial.stage,
        .is_online = situation->is_online,
        .is_stored = situation->stored == situation->desired,
        .has_desired_bundle = has_bundle(desired),
        .has_fallback = has_bundle(confirmed) && !is_ruled_out,
        .has_old_papers = app->confirmed != situation->desired,
        .has_exited = app->has_exited,
        .restart_at = app->restart.until,
        .advance_at = app->advance.until,
    };
}

static void warn_of(const struct app *app, const char *event, const struct outcome *outcome)
{
    warnx("%s: %s (%s, status %" PRIu32 "%s%s)", app->name, event,
          outcome->code == WATZ_OK ? "exited" : watz_code_slug(outcome->code), outcome->exit_status,
          outcome->cause[0] ? ", " : "", outcome->cause);
}

static void back_off(struct back_off *back_off, uint64_t ran_ms, uint64_t now)
{
    back_off->delay_ms = restart_delay(back_off->delay_ms, ran_ms);
    back_off->until = now + back_off->delay_ms;
}

static void put_off(struct app *app, struct outcome reason)
{
    struct outcome *noted = &app->trial.ending.outcome;

    if (app->trial.has_failed)
        return;
    if (noted->code != reason.code)
        warn_of(app, "the new launch must wait", &reason);
    *noted = reason;
}

static void wait_for_disk(struct app *app, uint64_t now)
{
    put_off(app, outcome_of_error("write to", "the state folder"));
    app->advance.until = now + DISK_RETRY_MS;
}

static void begin_trial(struct app *app, uint64_t now)
{
    app->trial.unfinished++;
    if (trial_save(&app->trial, app->name)) {
        app->trial.stage = TRIAL_BEGUN;
        return;
    }
    app->trial.unfinished--;
    wait_for_disk(app, now);
}

static void confirm(struct app *app, const struct situation *situation, uint64_t now)
{
    if (!store_confirm(app->name)) {
        wait_for_disk(app, now);
        return;
    }
    plan_release(app->confirmed);
    app->confirmed = plan_hold(situation->desired);
    app->is_refused = false;
    if (app->trial.stage != TRIAL_PASSED)
        return;

    const struct plan_app *launch = app_launch_in(app, app->confirmed);
    warnx("%s: confirmed launch record %" PRIu64, app->name, launch->launch_sequence);
    store_forget_trial(app->name);
    trial_load(&app->trial, app->name, launch);
    app->is_trial_unsaved = false;
    app->has_exited = app->role == ROLE_NONE;
    app->role = app->has_exited ? ROLE_NONE : ROLE_CONFIRMED;
    app->crash = (struct ending){0};
    app->restart = app->advance = (struct back_off){0};
}

static void start(struct app *app, const struct situation *situation, enum role role, uint64_t now)
{
    const bool is_trial = role == ROLE_TRIAL;
    const struct plan_app *launch =
        app_launch_in(app, is_trial ? situation->desired : app->confirmed);

    warnx("%s: starting launch record %" PRIu64 "%s", app->name, launch->launch_sequence,
          is_trial ? " on trial" : "");
    app->role = role;
    if (!process_start(&app->process, situation->settings, situation->key_list, launch, is_trial))
        app_note_end(app, now);
}

void app_stop(struct app *app, watz_code code, const char *cause, uint64_t now)
{
    if (app->role == ROLE_NONE || app->is_stopping)
        return;
    process_stop(&app->process, now);
    app->is_stopping = true;
    app->verdict = outcome_of(code, watz_text(cause));
}

static void forget(struct app *app)
{
    warnx("%s: removed", app->name);
    plan_release(app->confirmed);
    *app = (struct app){0};
}

/* Whether the app's code never ran, for a reason that says nothing about the release. */
static bool was_hindered(const struct app *app, watz_code code)
{
    return app->process.health.started_at == NEVER &&
           (code == WATZ_UNREACHABLE || code == WATZ_UNKNOWN_SESSION || code == WATZ_STREAM_CUT ||
            code == WATZ_DISK_FULL || code == WATZ_ALREADY_RUNNING ||
            !store_has_bundle(app->trial.bundle_hash));
}

static void end_trial(struct app *app, const struct ending *ending, bool was_stopped, uint64_t now)
{
    struct trial *trial = &app->trial;

    trial->unfinished = 0;
    if (was_stopped) {
        trial->stage = TRIAL_WAITING;
    } else if (!outcome_is_failure(&ending->outcome)) {
        trial->stage = TRIAL_PASSED;
    } else if (was_hindered(app, ending->outcome.code)) {
        trial->stage = TRIAL_WAITING;
        put_off(app, ending->outcome);
        back_off(&app->advance, 0, now);
    } else {
        warn_of(app, "failed its trial", &ending->outcome);
        trial->stage = TRIAL_FAILED;
        trial->has_failed = true;
        trial->ending = *ending;
        back_off(&app->advance, 0, now);
    }
}

static void end_confirmed(struct app *app, const struct ending *ending, uint64_t now)
{
    const uint64_t started_at = app->process.health.started_at;
    const watz_code code = ending->outcome.code;

    app->crash = *ending;
    if (!outcome_is_failure(&ending->outcome)) {
        warnx("%s: exited", app->name);
        app->has_exited = true;
        return;
    }
    warn_of(app, "failed", &ending->outcome);
    app->is_refused = code == WATZ_UNKNOWN_SIGNER || code == WATZ_WRONG_TARGET ||
                      code == WATZ_LAUNCH_TOO_OLD || code == WATZ_VERSION_WITHDRAWN;
    back_off(&app->restart, now - lesser(started_at, now), now);
    warnx("%s: starting it again in %" PRIu64 " s", app->name, app->restart.delay_ms / SECOND_MS);
}

void app_note_end(struct app *app, uint64_t now)
{
    struct ending *ending = &app->process.ending;
    const bool was_stopped = app->is_stopping && app->verdict.code == WATZ_OK;

    /* It may have said so and left at once. */
    if (!app->is_stopping && app->process.health.said_unhealthy &&
        !outcome_is_failure(&ending->outcome)) {
        const struct health_verdict verdict = health_judge(&app->process.health, false, now);

        ending->outcome = outcome_of(verdict.failure, watz_text(verdict.cause));
    }
    if (was_stopped)
        warnx("%s: stopped", app->name);
    else if (app->is_stopping)
        ending->outcome = app->verdict;

    if (app->role == ROLE_TRIAL) {
        end_trial(app, ending, was_stopped, now);
        app->is_trial_unsaved = !trial_save(&app->trial, app->name);
    } else if (app->role == ROLE_CONFIRMED && !was_stopped) {
        end_confirmed(app, ending, now);
    }
    app->role = ROLE_NONE;
    app->is_stopping = false;
}

bool app_watch_health(struct app *app, uint64_t now, uint64_t *wake_at)
{
    if (app->role == ROLE_NONE || app->is_stopping || app->process.has_outcome)
        return false;

    const bool on_trial = app->role == ROLE_TRIAL && app->trial.stage != TRIAL_PASSED;
    const struct health_verdict verdict = health_judge(&app->process.health, on_trial, now);

    if (verdict.failure != WATZ_OK)
        app_stop(app, verdict.failure, verdict.cause, now);
    else if (verdict.has_passed)
        app->trial.stage = TRIAL_PASSED;
    *wake_at = lesser(*wake_at, verdict.ask_again_at);
    return verdict.has_passed;
}

/* Drops what was known of a launch that is no longer desired. */
static void follow(struct app *app, const struct plan_app *desired)
{
    const struct plan_app *confirmed = app_launch_in(app, app->confirmed);

    if (trial_is_of(&app->trial, desired))
        return;
    if (app->role == ROLE_TRIAL ||
        (app->role == ROLE_CONFIRMED && confirmed->version < desired->minimum_version))
        app->role = ROLE_UNWANTED;
    trial_load(&app->trial, app->name, desired);
    app->is_trial_unsaved = false;
    app->advance = (struct back_off){0};
    app->note_at = 0;
}

/* The TA raises its floors, which root cannot lower again. So the disk must have the state first.
 */
static void note_launch(struct app *app, const struct situation *situation,
                        const struct plan_app *desired, uint64_t now)
{
    if (now < app->note_at || situation->stored != situation->desired)
        return;

    const watz_code code = tee_note_launch(situation->desired->key_list, desired->desired.launch);
    if (code != WATZ_OK)
        warnx("%s: the TA did not take launch record %" PRIu64 ": %s", app->name,
              desired->launch_sequence, watz_code_slug(code));
    app->note_at =
        code == WATZ_OUT_OF_MEMORY || code == WATZ_TEE_UNAVAILABLE ? now + NOTE_RETRY_MS : NEVER;
}

static void act(struct app *app, const struct situation *situation, enum action action,
                uint64_t now)
{
    switch (action) {
    case ACTION_START_CONFIRMED:
        start(app, situation, ROLE_CONFIRMED, now);
        break;
    case ACTION_BEGIN_TRIAL:
        begin_trial(app, now);
        break;
    case ACTION_START_TRIAL:
        start(app, situation, ROLE_TRIAL, now);
        break;
    case ACTION_CONFIRM:
        confirm(app, situation, now);
        break;
    case ACTION_STOP:
        app_stop(app, WATZ_OK, "", now);
        break;
    case ACTION_FORGET:
        forget(app);
        break;
    case ACTION_NONE:
        break;
    }
}

struct decision app_settle(struct app *app, const struct situation *situation, uint64_t now)
{
    const struct plan_app *desired = app_launch_in(app, situation->desired);
    struct decision decision;

    if (desired) {
        follow(app, desired);
        note_launch(app, situation, desired, now);
    }
    do {
        const struct app_facts facts = app_facts(app, situation);

        decision = reconcile(&facts, now);
        act(app, situation, decision.action, now);
    } while (decision.action != ACTION_NONE && decision.action != ACTION_FORGET);

    if (app->is_trial_unsaved && (app->is_trial_unsaved = !trial_save(&app->trial, app->name)))
        decision.ask_again_at = lesser(decision.ask_again_at, now + DISK_RETRY_MS);
    if (desired && app->note_at > now)
        decision.ask_again_at = lesser(decision.ask_again_at, app->note_at);
    return decision;
}
