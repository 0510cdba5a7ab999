#include "agent/watzd/reports.h"

#include "agent/watzd/store.h"
#include "agent/watzd/timing.h"

#define FIRST_PATIENCE_MS (4 * SECOND_MS)
#define PATIENCE_MAX_MS MINUTE_MS

static const struct outcome fine;

static void explain(struct watz_app_state *state, enum watz_phase phase,
                    const struct outcome *outcome)
{
    state->phase = phase;
    state->code = outcome->code;
    state->exit_status = outcome->exit_status;
    state->detail = watz_text(outcome->cause);
}

static void blame(struct watz_app_state *state, enum watz_phase phase, const struct ending *ending)
{
    explain(state, phase, &ending->outcome);
    state->output = WATZ_BYTES(ending->output, ending->output_size);
}

static bool has_started(const struct app *app, enum role role)
{
    return app->role == role && app->process.health.started_at != NEVER;
}

static void describe_confirmed(struct watz_app_state *state, const struct app *app,
                               const struct app_facts *facts)
{
    if (app->has_exited)
        explain(state, WATZ_PHASE_EXITED, &app->crash.outcome);
    else if (!has_started(app, ROLE_CONFIRMED) && outcome_is_failure(&app->crash.outcome))
        blame(state, WATZ_PHASE_FAILED, &app->crash);
    else if (has_started(app, ROLE_CONFIRMED) || facts->has_fallback)
        explain(state, WATZ_PHASE_RUNNING, &fine);
}

static void describe_new(struct watz_app_state *state, const struct app *app,
                         const struct app_facts *facts)
{
    const struct trial *trial = &app->trial;

    if (trial->has_failed)
        blame(state, is_rolled_back(facts) ? WATZ_PHASE_ROLLED_BACK : WATZ_PHASE_FAILED,
              &trial->ending);
    else if (has_started(app, ROLE_TRIAL) || trial->stage == TRIAL_PASSED)
        explain(state, WATZ_PHASE_TRIAL, &fine);
    else if (facts->has_desired_bundle && facts->is_stored)
        explain(state, WATZ_PHASE_FETCHING, &trial->ending.outcome);
}

static struct watz_app_state describe(struct apps *apps, const struct plan_app *desired)
{
    const struct situation *situation = &apps->situation;
    const struct app *app = apps_find(apps, desired->desired.name);
    const struct outcome *problem =
        downloads_problem(&apps->downloads, desired->desired.bundle_hash);
    struct watz_app_state state = {
        .name = desired->desired.name,
        .release = desired->desired.release,
        .launch_sequence = desired->launch_sequence,
        .output = watz_text(""),
    };

    explain(&state, WATZ_PHASE_FETCHING, problem ? problem : &situation->store_problem);
    if (!app)
        return state;

    const struct app_facts facts = app_facts(app, situation);
    const struct plan_app *confirmed = app_launch_in(app, app->confirmed);
    if (facts.has_fallback || app->role == ROLE_CONFIRMED) {
        state.actual_sequence = confirmed->launch_sequence;
        state.actual_release = confirmed->desired.release;
    }
    if (facts.wish == WISH_CONFIRMED)
        describe_confirmed(&state, app, &facts);
    else if (facts.wish == WISH_NEW)
        describe_new(&state, app, &facts);
    else if (facts.role == ROLE_NONE)
        explain(&state, WATZ_PHASE_STOPPED, &fine);
    return state;
}

/* True unless the state is the one that was sent last. */
static bool write_state(struct reports *reports, struct apps *apps,
                        uint8_t out[WATZ_STATE_MESSAGE_MAX], size_t *size)
{
    const struct situation *situation = &apps->situation;
    const struct plan *desired = situation->desired;
    struct watz_app_state app_states[WATZ_APPS_MAX];
    const struct watz_state state = {
        .desired_sequence = desired ? desired->sequence : 0,
        .apps = app_states,
        .count = desired ? desired->count : 0,
        .target = watz_text(situation->board->target),
        .secure_memory = situation->board->secure_memory,
        .free_disk = reports->free_disk,
    };
    uint8_t digest[WATZ_DIGEST_SIZE];

    for (size_t i = 0; i < state.count; i++)
        app_states[i] = describe(apps, &desired->apps[i]);
    if (watz_mqtt_write_state(&state, out, size) != WATZ_OK ||
        watz_sha256(&WATZ_BYTES(out, *size), 1, digest) != WATZ_OK ||
        memcmp(digest, reports->digest, sizeof(digest)) == 0)
        return false;
    memcpy(reports->digest, digest, sizeof(digest));
    return true;
}

uint64_t reports_tick(struct reports *reports, struct apps *apps, struct broker *broker,
                      uint64_t now)
{
    uint8_t message[WATZ_STATE_MESSAGE_MAX];
    size_t size = 0;
    int id;

    if (broker->phase != BROKER_ONLINE || apps->closing)
        return NEVER;
    /* The apps have yet to catch up with something, and the report would be out of date. */
    if (apps->reconcile_at <= now)
        return now;

    const bool is_news = write_state(reports, apps, message, &size);
    if (!is_news && now < reports->send_at)
        return reports->send_at;
    /* A repeat stays the same, so that a slow answer to the first still counts. */
    if (is_news || reports->is_heard || reports->patience_ms == 0) {
        reports->patience_ms = FIRST_PATIENCE_MS;
        reports->free_disk = store_free_space();
        write_state(reports, apps, message, &size);
    }
    broker_publish(broker, "state", WATZ_BYTES(message, size), &id);
    reports->is_heard = false;
    reports->send_at = now + spread(reports->patience_ms, chance());
    reports->patience_ms = lesser(2 * reports->patience_ms, PATIENCE_MAX_MS);
    return reports->send_at;
}

void reports_rewind(struct reports *reports)
{
    *reports = (struct reports){.is_first = true};
}

void reports_ask(struct reports *reports)
{
    reports->send_at = 0;
}

void reports_take_answer(struct reports *reports, struct watz_bytes message, uint64_t period_ms,
                         uint64_t now)
{
    if (!watz_bytes_equal(message, WATZ_BYTES(reports->digest, WATZ_DIGEST_SIZE))) {
        /* The verifier has since taken an older report for the newest, or is asking for one. */
        if (reports->is_heard)
            reports_ask(reports);
    } else if (!reports->is_heard) {
        reports->is_heard = true;
        /* Another replica may yet handle the last will of the connection before. */
        reports->send_at = now + (reports->is_first ? FIRST_PATIENCE_MS : period_ms);
        reports->is_first = false;
    }
}
