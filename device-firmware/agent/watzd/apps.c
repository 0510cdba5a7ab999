#include "agent/watzd/apps.h"

#include "agent/watzd/store.h"
#include "agent/watzd/timing.h"

#include <err.h>
#include <inttypes.h>

struct app *apps_find(struct apps *apps, struct watz_bytes name)
{
    for (size_t i = 0; i < APP_SLOTS; i++)
        if (watz_bytes_equal(watz_text(apps->slots[i].name), name))
            return &apps->slots[i];
    return NULL;
}

/* An app that finds no free slot gets one when a leaving app has ended. */
static void admit_desired(struct apps *apps)
{
    const struct situation *situation = &apps->situation;

    for (size_t i = 0; i < situation->desired->count; i++) {
        struct watz_bytes name = situation->desired->apps[i].desired.name;
        struct app *app;

        if (!apps_find(apps, name) && (app = apps_find(apps, watz_text("")))) {
            memcpy(app->name, name.data, name.size);
            app->confirmed = store_load_confirmed(app->name, situation->desired, situation->board);
        }
    }
}

/* A state that the disk refuses still counts, since removing an app may be what makes room. */
static void store_desired(struct apps *apps, uint64_t now)
{
    struct situation *situation = &apps->situation;

    if (situation->stored == situation->desired)
        return;
    if (store_save_desired(situation->desired)) {
        plan_release(situation->stored);
        situation->stored = plan_hold(situation->desired);
        situation->store_problem = (struct outcome){0};
        return;
    }

    const struct outcome problem = outcome_of_error("store", "the desired state");
    if (problem.code != situation->store_problem.code)
        warnx("%s", problem.cause);
    situation->store_problem = problem;
    if (situation->stored)
        situation->key_list = situation->stored->key_list;
    apps->reconcile_at = now + DISK_RETRY_MS;
}

static void reconcile_all(struct apps *apps, uint64_t now)
{
    struct situation *situation = &apps->situation;
    struct download_wish missing[WATZ_APPS_MAX];
    const uint8_t *bundles[STORE_BUNDLES_MAX];
    const char *names[APP_SLOTS];
    size_t missing_count = 0, bundle_count = 0, name_count = 0;

    situation->key_list = situation->desired->key_list;
    store_desired(apps, now);
    admit_desired(apps);
    for (struct app *app = apps->slots; app < apps->slots + APP_SLOTS; app++) {
        if (!app->name[0])
            continue;

        const struct decision decision = app_settle(app, situation, now);
        const struct plan_app *desired = app_launch_in(app, situation->desired);
        const struct plan_app *confirmed = app_launch_in(app, app->confirmed);
        const uint8_t *base = confirmed ? confirmed->desired.bundle_hash : NULL;

        apps->reconcile_at = lesser(apps->reconcile_at,
                                    decision.action == ACTION_FORGET ? now : decision.ask_again_at);
        names[name_count++] = app->name;
        if (base)
            bundles[bundle_count++] = base;
        if (!decision.wants_bundle)
            continue;
        bundles[bundle_count++] = desired->desired.bundle_hash;
        if (!store_has_bundle(desired->desired.bundle_hash))
            missing[missing_count++] = (struct download_wish){&desired->desired, base};
    }
    /* Until every desired app has its slot, what is in use is not known. */
    if (apps_find(apps, watz_text("")) && apps->reconcile_at > now) {
        store_keep_apps(names, name_count);
        store_keep_bundles(bundles, bundle_count);
    }
    downloads_want(&apps->downloads, missing, missing_count);
}

void apps_open(struct apps *apps, const struct settings *settings, const struct board *board)
{
    struct plan *desired = store_load_desired(board);
    bool found;

    apps->situation = (struct situation){
        .settings = settings, .board = board, .desired = desired, .stored = plan_hold(desired)};
    for (size_t i = 0; desired && i < desired->count; i++) {
        struct watz_bytes name = desired->apps[i].desired.name;

        if (tee_stop_app(name, &found) == WATZ_OK && found)
            warnx("%.*s: stopping an instance from before", (int)name.size, name.data);
    }
}

bool apps_desire(struct apps *apps, struct watz_bytes message)
{
    struct situation *situation = &apps->situation;
    struct plan *plan = NULL;

    if (plan_came_from(situation->desired, message))
        return true;

    const watz_code code = plan_verify(message, situation->board, &plan);
    if (code != WATZ_OK) {
        warnx("refused a desired state: %s: %s", watz_code_slug(code), watz_code_meaning(code));
        return false;
    }
    if (plan_is_older(plan, situation->desired)) {
        warnx("refused desired state %" PRIu64 ": it or its key list is older than the board's",
              plan->sequence);
        plan_release(plan);
        return false;
    }
    warnx("took desired state %" PRIu64, plan->sequence);
    plan_release(situation->desired);
    situation->desired = plan;
    apps->reconcile_at = 0;
    return true;
}

uint64_t apps_tick(struct apps *apps, bool is_online, uint64_t now)
{
    uint64_t wake_at = NEVER;

    if (downloads_take_news(&apps->downloads) || is_online != apps->situation.is_online)
        apps->reconcile_at = 0;
    apps->situation.is_online = is_online;
    if (now >= apps->reconcile_at) {
        apps->reconcile_at = NEVER;
        if (apps->situation.desired && !apps->closing)
            reconcile_all(apps, now);
    }
    for (struct app *app = apps->slots; app < apps->slots + APP_SLOTS; app++) {
        /* If watzd was held up, a sign of life may be waiting. */
        process_read_news(&app->process);
        if (app_watch_health(app, now, &wake_at))
            apps->reconcile_at = 0;
        wake_at = lesser(wake_at, process_tick(&app->process, now));
    }
    return lesser(wake_at, apps->reconcile_at);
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
            app_note_end(&apps->slots[i], now);
            apps->reconcile_at = 0;
        }
    }
}

void apps_end_leases(struct apps *apps, uint64_t now)
{
    for (struct app *app = apps->slots; app < apps->slots + APP_SLOTS; app++) {
        bool was_leased = false;

        if (!app->name[0])
            continue;

        const watz_code code = tee_end_lease(watz_text(app->name), &was_leased);
        if (code != WATZ_OK)
            warnx("%s: cannot end its lease: %s", app->name, watz_code_slug(code));
        if (was_leased)
            app_stop(app, WATZ_LEASE_EXPIRED, "the board is revoked", now);
    }
}

void apps_close(struct apps *apps, uint64_t now)
{
    apps->closing = true;
    for (size_t i = 0; i < APP_SLOTS; i++)
        app_stop(&apps->slots[i], WATZ_OK, "", now);
}

bool apps_are_running(const struct apps *apps)
{
    for (size_t i = 0; i < APP_SLOTS; i++)
        if (apps->slots[i].process.pid)
            return true;
    return false;
}
