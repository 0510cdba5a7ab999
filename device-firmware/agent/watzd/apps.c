#include "agent/watzd/apps.h"

#include "agent/watzd/store.h"
#include "agent/watzd/timing.h"

#include <err.h>
#include <inttypes.h>

static const struct plan_app *version_in(const struct plan *plan, const struct app *app)
{
    return plan_find(plan, watz_text(app->name));
}

/* The empty name finds a free slot. */
static struct app *find(struct apps *apps, struct watz_bytes name)
{
    for (size_t i = 0; i < APP_SLOTS; i++)
        if (watz_bytes_equal(watz_text(apps->slots[i].name), name))
            return &apps->slots[i];
    return NULL;
}

static enum difference compare(const struct apps *apps, const struct app *app)
{
    const struct plan_app *desired = version_in(apps->desired, app);
    const struct plan_app *installed = version_in(app->installed, app);

    if (!desired)
        return DIFFERENCE_REMOVED;
    if (!installed || memcmp(desired->launch_hash, installed->launch_hash, WATZ_DIGEST_SIZE) != 0 ||
        memcmp(desired->desired.release, installed->desired.release, WATZ_DIGEST_SIZE) != 0)
        return DIFFERENCE_LAUNCH;
    return app->installed == apps->desired ? DIFFERENCE_NONE : DIFFERENCE_PAPERS;
}

static bool has_bundle(const struct plan *plan, const struct app *app)
{
    const struct plan_app *version = version_in(plan, app);

    return version && store_has_bundle(version->desired.bundle_hash);
}

static void install(struct apps *apps, struct app *app)
{
    if (compare(apps, app) == DIFFERENCE_LAUNCH) {
        app->life = LIFE_NEW;
        app->outcome = (struct outcome){0};
        app->restart_delay_ms = 0;
    }
    plan_release(app->installed);
    app->installed = plan_hold(apps->desired);
    /* The note serves only a restart in the middle of the next upgrade, so go on without it. */
    if (!store_install(app->name))
        warn("%s: cannot note the installed version", app->name);
}

static void note_end(struct app *app, uint64_t now)
{
    const struct outcome *outcome = &app->process.outcome;

    if (app->life == LIFE_STOPPING) {
        warnx("%s: stopped", app->name);
        app->life = LIFE_NEW;
        app->outcome = (struct outcome){0};
        return;
    }
    app->outcome = *outcome;
    if (outcome->code == WATZ_OK && outcome->exit_status == 0) {
        warnx("%s: exited", app->name);
        app->life = LIFE_EXITED;
        return;
    }
    app->life = LIFE_FAILED;
    app->restart_delay_ms = restart_delay(app->restart_delay_ms, now - app->started_at);
    app->retry_at = now + app->restart_delay_ms;
    warnx("%s: failed (%s, status %" PRIu32 "%s%s); starting it again in %" PRIu64 " s", app->name,
          outcome->code == WATZ_OK ? "exited" : watz_code_slug(outcome->code), outcome->exit_status,
          outcome->cause[0] ? ", " : "", outcome->cause, app->restart_delay_ms / SECOND_MS);
}

static void start(struct apps *apps, struct app *app, uint64_t now)
{
    const struct plan_app *version = version_in(app->installed, app);

    warnx("%s: starting launch record %" PRIu64, app->name, version->launch_sequence);
    app->life = LIFE_RUNNING;
    app->started_at = now;
    /* The newest key list: another app may have started under it, and then no older one counts. */
    if (!process_start(&app->process, apps->settings, apps->desired->key_list, version))
        note_end(app, now);
}

static void stop(struct app *app, uint64_t now)
{
    process_stop(&app->process, now);
    app->life = LIFE_STOPPING;
}

static void forget(struct app *app)
{
    warnx("%s: removed", app->name);
    store_uninstall(app->name);
    plan_release(app->installed);
    *app = (struct app){0};
}

/* Acts until there is nothing left to do now, and returns that last decision. */
static struct decision settle(struct apps *apps, struct app *app, uint64_t now)
{
    for (;;) {
        const struct app_facts facts = {
            .difference = compare(apps, app),
            .life = app->life,
            .has_desired_bundle = has_bundle(apps->desired, app),
            .has_installed_bundle = has_bundle(app->installed, app),
            .retry_at = app->retry_at,
        };
        struct decision decision = reconcile(&facts, now);

        switch (decision.action) {
        case ACTION_INSTALL:
            install(apps, app);
            break;
        case ACTION_START:
            start(apps, app, now);
            break;
        case ACTION_STOP:
            stop(app, now);
            break;
        case ACTION_FORGET:
            forget(app);
            return decision;
        case ACTION_NONE:
            return decision;
        }
    }
}

/* An app that finds no free slot gets one when a leaving app has ended. */
static void admit_desired(struct apps *apps)
{
    for (size_t i = 0; i < apps->desired->count; i++) {
        struct watz_bytes name = apps->desired->apps[i].desired.name;
        struct app *app;

        if (!find(apps, name) && (app = find(apps, watz_text("")))) {
            memcpy(app->name, name.data, name.size);
            app->installed = store_load_installed(app->name, apps->desired, apps->board);
        }
    }
}

static void remove_unused_bundles(const struct apps *apps)
{
    const uint8_t *used[WATZ_APPS_MAX + APP_SLOTS];
    size_t count = 0;

    for (size_t i = 0; i < apps->desired->count; i++)
        used[count++] = apps->desired->apps[i].desired.bundle_hash;
    for (size_t i = 0; i < APP_SLOTS; i++) {
        const struct plan_app *version = version_in(apps->slots[i].installed, &apps->slots[i]);

        if (version)
            used[count++] = version->desired.bundle_hash;
    }
    store_keep_bundles(used, count);
}

static void reconcile_all(struct apps *apps, uint64_t now)
{
    const struct watz_desired_app *missing[WATZ_APPS_MAX];
    size_t missing_count = 0;

    admit_desired(apps);
    for (size_t i = 0; i < APP_SLOTS; i++) {
        struct app *app = &apps->slots[i];

        if (!app->name[0])
            continue;

        struct decision decision = settle(apps, app, now);
        if (decision.fetch)
            missing[missing_count++] = &version_in(apps->desired, app)->desired;
        apps->reconcile_at = lesser(apps->reconcile_at,
                                    decision.action == ACTION_FORGET ? now : decision.ask_again_at);
    }
    downloads_want(&apps->downloads, missing, missing_count);
    remove_unused_bundles(apps);
}

void apps_open(struct apps *apps, const struct settings *settings, const struct board *board)
{
    bool found;

    *apps = (struct apps){.settings = settings, .board = board};
    apps->desired = store_load_desired(board);
    for (size_t i = 0; apps->desired && i < apps->desired->count; i++) {
        struct watz_bytes name = apps->desired->apps[i].desired.name;

        if (tee_stop_app(name, &found) == WATZ_OK && found)
            warnx("%.*s: stopping an instance from before", (int)name.size, name.data);
    }
}

void apps_desire(struct apps *apps, struct watz_bytes message)
{
    struct plan *plan = NULL;

    if (plan_came_from(apps->desired, message))
        return;

    watz_code code = plan_verify(message, apps->board, &plan);
    if (code != WATZ_OK) {
        warnx("refused a desired state: %s: %s", watz_code_slug(code), watz_code_meaning(code));
    } else if (plan_is_older(plan, apps->desired)) {
        warnx("refused desired state %" PRIu64 ": it or its key list is older than the board's",
              plan->sequence);
    } else if (!store_save_desired(plan)) {
        warn("cannot store desired state %" PRIu64, plan->sequence);
    } else {
        warnx("took desired state %" PRIu64, plan->sequence);
        plan_release(apps->desired);
        apps->desired = plan_hold(plan);
        apps->reconcile_at = 0;
    }
    plan_release(plan);
}

void apps_receive_chunk(struct apps *apps, struct watz_bytes message, uint64_t now)
{
    if (downloads_receive(&apps->downloads, message, now))
        apps->reconcile_at = 0;
}

uint64_t apps_tick(struct apps *apps, uint64_t now)
{
    if (now >= apps->reconcile_at) {
        apps->reconcile_at = NEVER;
        if (apps->desired && !apps->closing)
            reconcile_all(apps, now);
    }

    uint64_t wake_at = apps->reconcile_at;
    for (size_t i = 0; i < APP_SLOTS; i++)
        wake_at = lesser(wake_at, process_tick(&apps->slots[i].process, now));
    return wake_at;
}

void apps_watch(const struct apps *apps, struct pollfd fds[APP_FDS])
{
    for (size_t i = 0; i < APP_SLOTS; i++)
        process_watch(&apps->slots[i].process, &fds[i * PROCESS_PIPES]);
}

void apps_read(struct apps *apps, const struct pollfd fds[APP_FDS])
{
    for (size_t i = 0; i < APP_SLOTS; i++)
        process_read(&apps->slots[i].process, &fds[i * PROCESS_PIPES], &apps->logs);
}

void apps_reap(struct apps *apps, uint64_t now)
{
    for (size_t i = 0; i < APP_SLOTS; i++) {
        if (process_reap(&apps->slots[i].process, &apps->logs)) {
            note_end(&apps->slots[i], now);
            apps->reconcile_at = 0;
        }
    }
}

void apps_close(struct apps *apps, uint64_t now)
{
    apps->closing = true;
    for (size_t i = 0; i < APP_SLOTS; i++)
        if (apps->slots[i].life == LIFE_RUNNING)
            stop(&apps->slots[i], now);
}

bool apps_are_running(const struct apps *apps)
{
    for (size_t i = 0; i < APP_SLOTS; i++)
        if (apps->slots[i].process.pid)
            return true;
    return false;
}

/* The state of the desired version: `fetching` until the TA has judged it for the first time. */
static struct watz_app_state describe(struct apps *apps, const struct plan_app *version)
{
    const struct app *app = find(apps, version->desired.name);
    struct watz_app_state state = {
        .name = version->desired.name,
        .release = version->desired.release,
        .launch_sequence = version->launch_sequence,
        .phase = WATZ_PHASE_FETCHING,
        .output = watz_text(""),
        .detail = watz_text(downloads_problem(&apps->downloads, version->desired.bundle_hash)),
    };

    if (!app || compare(apps, app) == DIFFERENCE_LAUNCH)
        return state;
    if (app->process.pid && app->process.accepted) {
        state.phase = WATZ_PHASE_RUNNING;
    } else if (app->life == LIFE_EXITED) {
        state.phase = WATZ_PHASE_EXITED;
    } else if (app->outcome.code != WATZ_OK || app->outcome.exit_status != 0) {
        state.phase = WATZ_PHASE_FAILED;
        state.code = app->outcome.code;
        state.exit_status = app->outcome.exit_status;
        state.detail = watz_text(app->outcome.cause);
    }
    return state;
}

watz_code apps_state(struct apps *apps, uint8_t out[WATZ_STATE_MESSAGE_MAX], size_t *size)
{
    struct watz_app_state states[WATZ_APPS_MAX];
    size_t count = apps->desired ? apps->desired->count : 0;

    for (size_t i = 0; i < count; i++)
        states[i] = describe(apps, &apps->desired->apps[i]);

    const struct watz_state state = {.desired_sequence =
                                         apps->desired ? apps->desired->sequence : 0,
                                     .apps = states,
                                     .count = count,
                                     .target = watz_text("")};
    return watz_mqtt_write_state(&state, out, size);
}
