#include "agent/run.h"

#include "agent/confine.h"
#include "agent/files.h"
#include "agent/lease_keeper.h"
#include "agent/stopper.h"
#include "agent/tee.h"
#include "agent/trap_report.h"
#include "agent/volume_folder.h"
#include "door/output.h"
#include "door/server.h"
#include "wire/bundle.h"
#include "wire/launch.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define AUTHORITY_MAX (1U << 20)

/* An app that the TA has accepted. */
struct app {
    const struct run *run;
    char name[WATZ_NAME_MAX + 1];
    struct tee tee;
    struct stopper stopper;
    struct lease_keeper lease_keeper;
    bool changes_user;
    char authority[SETTING_MAX];
};

struct outcome outcome_of(watz_code code, struct watz_bytes cause)
{
    struct outcome outcome = {.code = code};

    /* An app has a hand in its trap's text, and that text reaches terminals. */
    for (size_t i = 0; i < cause.size && i < WATZ_DETAIL_MAX && cause.data[i]; i++)
        outcome.cause[i] =
            (char)(cause.data[i] >= ' ' && cause.data[i] <= '~' ? cause.data[i] : '?');
    return outcome;
}

struct outcome outcome_of_error(const char *action, const char *object)
{
    const watz_code code = errno == ENOSPC || errno == EDQUOT ? WATZ_DISK_FULL : WATZ_FAILED;
    char cause[WATZ_DETAIL_MAX + 1];

    snprintf(cause, sizeof(cause), "cannot %s %s: %s", action, object, strerror(errno));
    return outcome_of(code, watz_text(cause));
}

static struct outcome read_exit(const struct watz_door_message *message,
                                const struct watz_door *door)
{
    struct watz_bytes cause = {message->payload, message->header.length};

    /* An app learns only the code of a network failure, so give its operator the reason. */
    if (cause.size == 0 && (message->header.handle == WATZ_UNREACHABLE ||
                            (message->header.handle == WATZ_OK && message->header.value != 0)))
        cause = watz_text(door->https.problem);

    struct outcome outcome = outcome_of((watz_code)message->header.handle, cause);
    outcome.exit_status = message->header.value;
    if (outcome.code == WATZ_TRAPPED)
        trap_report(&door->settings, outcome.cause, cause);
    return outcome;
}

static void note_progress(const struct run *run, const struct watz_door_header *request)
{
    if (run->on_progress &&
        (request->type == WATZ_DOOR_STARTED || request->type == WATZ_DOOR_HEALTH))
        run->on_progress(request->type, request->value != 0);
}

static struct outcome serve(struct app *app, struct watz_door *door, struct watz_output *output)
{
    struct watz_door_message *message = &app->tee.door->message;

    for (;;) {
        watz_output_before_run(output);

        const watz_code code = tee_resume(&app->tee);
        watz_output_after_run(output);
        if (code != WATZ_OK)
            return outcome_of(code, watz_text(tee_problem()));
        if (message->header.type == WATZ_DOOR_EXIT)
            return read_exit(message, door);

        /* Once it has been told to stop, the runtime may only commit the volume. */
        const bool is_storage = WATZ_DOOR_IS_STORAGE(message->header.type);
        if (app->stopper.finishing && !is_storage)
            return outcome_of(WATZ_STOPPED, watz_text(""));
        if (message->header.type == WATZ_DOOR_LEASE)
            lease_keeper_start(&app->lease_keeper, &app->tee, message->header.value);
        note_progress(app->run, &message->header);
        watz_door_serve(door, message);
        if (!is_storage && (app->stopper.signalled || message->header.value == WATZ_STOPPED)) {
            app->stopper.finishing = true;
            message->header.value = WATZ_STOPPED;
            message->header.length = 0;
        }
    }
}

static const char *stream_path(const void *context, const char *name)
{
    const struct app *app = context;

    return settings_stream_path(app->run->settings, watz_text(app->name), name);
}

static struct outcome open_door_and_serve(struct app *app)
{
    const struct run *run = app->run;
    const struct watz_door_settings settings = {
        .streams = {run->streams[0], run->streams[1], run->streams[2]},
        .output_is_live = run->output_is_live,
        .stop_fd = app->stopper.signal_fd,
        .verifier = run->settings->verifier[0] ? run->settings->verifier : NULL,
        .authority = app->authority[0] ? app->authority : NULL,
        .proxy = &run->settings->proxy,
        .storage = ".",
        .stream_path = stream_path,
        .stream_context = app,
    };
    struct watz_output output;
    struct watz_door door;

    if (!watz_output_open(&output, &app->tee.door->output, &settings))
        return outcome_of_error("start", "a thread");
    /* Last, so that the threads that stop the app and pass on its output keep their priority. */
    if (app->changes_user)
        confine_priority();
    watz_door_open(&door, &settings);

    const struct outcome outcome = serve(app, &door, &output);
    lease_keeper_stop(&app->lease_keeper);
    watz_door_close(&door);
    watz_output_close(&output);
    /* The app was told that those writes had worked. */
    if (output.is_lost && outcome.code == WATZ_OK && outcome.exit_status == 0)
        return outcome_of(WATZ_FAILED, watz_text("some of the app's output could not be written"));
    return outcome;
}

/* The file may be for root alone. If it cannot be read, the app finds the verifier unreachable. */
static void copy_authority(struct app *app)
{
    struct watz_bytes content;

    if (!app->authority[0] || !file_read(app->authority, AUTHORITY_MAX, &content))
        return;

    const int copy = memfd_create("authority", MFD_CLOEXEC);
    if (copy >= 0 && write_all(copy, content))
        snprintf(app->authority, sizeof(app->authority), "/proc/self/fd/%d", copy);
    file_free(content);
}

static struct outcome confine_and_serve(struct app *app)
{
    const struct settings *settings = app->run->settings;
    int cpu_limit = -1;

    if (app->tee.cpu < WATZ_WHOLE_CPU &&
        (cpu_limit = confine_cpu(settings->cgroup, app->name, app->tee.cpu)) < 0)
        return outcome_of_error("limit the app's CPU share in the cgroup", settings->cgroup);
    memcpy(app->authority, settings->authority, sizeof(app->authority));
    if (app->changes_user) {
        copy_authority(app);
        if (!confine_user(settings->app_user, settings->app_group))
            return outcome_of_error("become", "the user that app_user names");
    }
    if (!stopper_watch(&app->stopper, &app->tee, cpu_limit))
        return outcome_of_error("start", "a thread");

    const struct outcome outcome = open_door_and_serve(app);
    stopper_unwatch(&app->stopper);
    return outcome;
}

static struct outcome supervise(struct app *app)
{
    const struct settings *settings = app->run->settings;
    struct watz_bytes name;
    const watz_code code = watz_launch_peek_app(app->run->launch, &name);

    if (code != WATZ_OK)
        return outcome_of(code, watz_text("the launch record names no app"));
    memcpy(app->name, name.data, name.size);
    app->changes_user = geteuid() == 0 && settings->app_user != 0;

    const int folder = volume_folder_enter(settings->state, app->name,
                                           app->changes_user ? settings->app_user : geteuid());
    if (folder < 0)
        return outcome_of_error("make the app's folder in", settings->state);

    const struct outcome outcome = confine_and_serve(app);
    volume_folder_leave(folder, app->name);
    return outcome;
}

static struct outcome refusal_of_start(watz_code code, struct watz_bytes file)
{
    char cause[WATZ_DETAIL_MAX + 1];
    struct watz_bundle bundle;
    struct board board;

    if (code != WATZ_WRONG_TARGET || watz_bundle_peek(file, &bundle) != WATZ_OK ||
        tee_identify(&board) != WATZ_OK)
        return outcome_of(code, watz_text(tee_problem()));
    snprintf(cause, sizeof(cause), "the board runs %s, and the bundle is for %.*s", board.target,
             (int)bundle.target.size, (const char *)bundle.target.data);
    return outcome_of(code, watz_text(cause));
}

/* The TA has verified the header by now. */
static void note_accepted(const struct run *run, struct watz_bytes file)
{
    struct watz_bundle bundle;

    if (run->on_accepted && watz_bundle_peek(file, &bundle) == WATZ_OK)
        run->on_accepted(&bundle.manifest.health);
}

static struct outcome start_and_supervise(struct app *app)
{
    const struct run *run = app->run;
    struct app_files files = {
        .key_list = run->key_list, .launch = run->launch, .attest = run->attest};

    if (!file_read(run->bundle_path, WATZ_BUNDLE_MAX, &files.bundle))
        return errno == EFBIG ? outcome_of(WATZ_TOO_LARGE, watz_text("a bundle is at most 256 MiB"))
                              : outcome_of_error("read", run->bundle_path);

    const watz_code code = tee_start(&app->tee, &files);
    struct outcome outcome = refusal_of_start(code, files.bundle);
    if (code == WATZ_OK)
        note_accepted(run, files.bundle);
    file_free(files.bundle);
    if (code != WATZ_OK)
        return outcome;

    outcome = supervise(app);
    tee_close(&app->tee);
    return outcome;
}

struct outcome run_app(const struct run *run)
{
    struct app app = {.run = run};

    signal(SIGPIPE, SIG_IGN);
    if (!stopper_open(&app.stopper))
        return outcome_of_error("watch", "signals");

    struct outcome outcome = start_and_supervise(&app);
    stopper_close(&app.stopper);
    return outcome;
}
