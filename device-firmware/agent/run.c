#include "agent/run.h"

#include "agent/files.h"
#include "agent/stopper.h"
#include "agent/tee.h"
#include "door/folder.h"
#include "door/server.h"
#include "wire/bundle.h"
#include "wire/launch.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>

static struct outcome ended(watz_code code, struct watz_bytes cause)
{
    struct outcome outcome = {.code = code};

    /* An app has a hand in its trap's text, and that text reaches terminals. */
    for (size_t i = 0; i < cause.size && i < WATZ_DETAIL_MAX && cause.data[i]; i++)
        outcome.cause[i] =
            (char)(cause.data[i] >= ' ' && cause.data[i] <= '~' ? cause.data[i] : '?');
    return outcome;
}

static struct outcome failed_to(const char *action, const char *object)
{
    char cause[WATZ_DETAIL_MAX + 1];

    snprintf(cause, sizeof(cause), "cannot %s %s: %s", action, object, strerror(errno));
    return ended(WATZ_FAILED, watz_text(cause));
}

static struct outcome read_exit(const struct watz_door_message *message,
                                const struct watz_door *door)
{
    struct watz_bytes cause = {message->payload, message->header.length};

    /* An app learns only the code of a network failure, so give its operator the reason. */
    if (cause.size == 0 && message->header.handle == WATZ_OK && message->header.value != 0)
        cause = watz_text(door->https.problem);

    struct outcome outcome = ended((watz_code)message->header.handle, cause);
    outcome.exit_status = message->header.value;
    return outcome;
}

static struct outcome serve(struct tee *tee, struct watz_door *door, const struct stopper *stopper)
{
    struct watz_door_message *message = &tee->door->message;

    while (!stopper->signalled) {
        watz_code code = tee_resume(tee);

        if (code != WATZ_OK)
            return ended(code, watz_text(tee_problem()));
        if (message->header.type == WATZ_DOOR_EXIT)
            return read_exit(message, door);
        watz_door_serve(door, message);
        if (message->header.value == WATZ_STOPPED)
            break;
    }
    return ended(WATZ_STOPPED, watz_text(""));
}

static struct outcome supervise(const struct run *run, struct tee *tee, struct stopper *stopper)
{
    char folder[PATH_MAX];
    const struct watz_door_settings settings = {
        .storage = folder,
        .streams = {run->streams[0], run->streams[1], run->streams[2]},
        .stop_fd = stopper->signal_fd,
        .verifier = run->settings->verifier[0] ? run->settings->verifier : NULL,
        .authority = run->settings->authority[0] ? run->settings->authority : NULL,
    };
    struct watz_bytes name;
    struct watz_door door;
    watz_code code = watz_launch_peek_app(run->launch, &name);

    if (code != WATZ_OK)
        return ended(code, watz_text("the launch record names no app"));
    snprintf(folder, sizeof(folder), "%s/volumes/%.*s", run->settings->state, (int)name.size,
             name.data);
    if (!watz_folder_make(folder))
        return failed_to("make", folder);
    if (!stopper_watch(stopper, tee))
        return failed_to("start", "a thread");
    if (run->on_started)
        run->on_started();
    watz_door_open(&door, &settings);

    struct outcome outcome = serve(tee, &door, stopper);
    stopper_unwatch(stopper);
    watz_door_close(&door);
    /* The name is one of `watz run`'s, whose volume does not last. */
    if (!watz_is_name(name))
        watz_folder_remove(folder);
    return outcome;
}

static struct outcome start_and_supervise(const struct run *run, struct stopper *stopper)
{
    struct app_files files = {.key_list = run->key_list, .launch = run->launch};
    struct tee tee;

    if (!file_read(run->bundle_path, WATZ_BUNDLE_MAX, &files.bundle))
        return errno == EFBIG ? ended(WATZ_TOO_LARGE, watz_text("a bundle is at most 256 MiB"))
                              : failed_to("read", run->bundle_path);

    watz_code code = tee_start(&tee, &files);
    file_free(files.bundle);
    if (code != WATZ_OK)
        return ended(code, watz_text(tee_problem()));

    struct outcome outcome = supervise(run, &tee, stopper);
    tee_close(&tee);
    return outcome;
}

struct outcome run_app(const struct run *run)
{
    struct stopper stopper;

    signal(SIGPIPE, SIG_IGN);
    if (!stopper_open(&stopper))
        return failed_to("watch", "signals");

    struct outcome outcome = start_and_supervise(run, &stopper);
    stopper_close(&stopper);
    return outcome;
}
