#include "agent/watzd/process.h"

#include "agent/files.h"
#include "agent/watzd/child.h"
#include "agent/watzd/store.h"
#include "agent/watzd/timing.h"
#include "door/clock.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define NEWS 0
#define STOP_GRACE_MS (2 * SECOND_MS)

/* Smaller than PIPE_BUF, so it arrives whole. */
struct news {
    bool ended; /* otherwise, the TA accepted the app */
    struct outcome outcome;
};

static void tell(struct news news)
{
    write_all(CHILD_FIRST_FD + NEWS, WATZ_BYTES(&news, sizeof(news)));
}

static void tell_accepted(void)
{
    tell((struct news){.ended = false});
}

static _Noreturn void be_child(const struct settings *settings, struct watz_bytes key_list,
                               const struct watz_desired_app *app)
{
    const struct path bundle = store_bundle_path(app->bundle_hash);
    const struct run run = {
        .settings = settings,
        .key_list = key_list,
        .launch = app->launch,
        .bundle_path = bundle.text,
        .streams = {open("/dev/null", O_RDONLY), CHILD_FIRST_FD + 1, CHILD_FIRST_FD + 2},
        .output_is_live = true,
        .on_started = tell_accepted,
    };
    struct outcome outcome = run_app(&run);
    bool found;

    switch (outcome.code) {
    case WATZ_OK:
    case WATZ_TRAPPED:
    case WATZ_STOPPED:
    case WATZ_OUT_OF_MEMORY:
        break;
    case WATZ_ALREADY_RUNNING:
        /* An earlier watzd's child was killed while its app computed. The next start will work. */
        tee_stop_app(app->name, &found);
        break;
    default:
        /* The disk may have damaged the bundle; once it is gone, it is fetched again. */
        if (!store_file_matches(bundle.text, app->bundle_hash))
            unlink(bundle.text);
    }
    tell((struct news){.ended = true, .outcome = outcome});
    _exit(EXIT_SUCCESS);
}

static void close_pipe(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static void fail(struct process *process, const char *what, const char *why)
{
    process->outcome = (struct outcome){.code = WATZ_FAILED};
    snprintf(process->outcome.cause, sizeof(process->outcome.cause), "%s: %s", what, why);
}

static bool open_pipes(int ours[PROCESS_PIPES], int theirs[PROCESS_PIPES])
{
    for (int i = 0; i < PROCESS_PIPES; i++) {
        int ends[2];

        if (pipe2(ends, O_CLOEXEC) < 0)
            return false;
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
        ours[i] = ends[0];
        theirs[i] = ends[1];
    }
    return true;
}

bool process_start(struct process *process, const struct settings *settings,
                   struct watz_bytes key_list, const struct plan_app *app)
{
    int theirs[PROCESS_PIPES] = {-1, -1, -1};
    pid_t pid = -1;

    *process = (struct process){.pipes = {-1, -1, -1}, .kill_at = NEVER};
    process->log_rate.bytes_a_second = settings->log_rate;
    memcpy(process->name, app->desired.name.data, app->desired.name.size);
    if (watz_random(process->run, sizeof(process->run)) == WATZ_OK &&
        open_pipes(process->pipes, theirs))
        pid = child_fork(theirs, PROCESS_PIPES);
    if (pid == 0)
        be_child(settings, key_list, &app->desired);
    if (pid > 0)
        process->pid = pid;
    else
        fail(process, "cannot start a process", strerror(errno));
    for (int i = 0; i < PROCESS_PIPES; i++) {
        close_pipe(&theirs[i]);
        if (pid < 0)
            close_pipe(&process->pipes[i]);
    }
    return pid > 0;
}

void process_watch(const struct process *process, struct pollfd fds[PROCESS_PIPES])
{
    for (int i = 0; i < PROCESS_PIPES; i++)
        fds[i] = (struct pollfd){.fd = process->pid ? process->pipes[i] : -1, .events = POLLIN};
}

static ssize_t read_news(struct process *process)
{
    struct news news;
    ssize_t got = read(process->pipes[NEWS], &news, sizeof(news));

    if (got == sizeof(news)) {
        process->accepted |= !news.ended;
        process->has_outcome = news.ended;
        process->outcome = news.outcome;
    }
    return got;
}

static ssize_t read_output(struct process *process, int stream, struct logs *logs)
{
    uint8_t text[WATZ_LOG_TEXT_MAX];
    ssize_t got = read(process->pipes[stream], text, sizeof(text));

    if (got <= 0)
        return got;

    const size_t allowed = log_rate_allow(&process->log_rate, (size_t)got, watz_now_ms());
    if (allowed)
        logs_add(logs, &(struct watz_log){.name = watz_text(process->name),
                                          .run = process->run,
                                          .offset = process->logged,
                                          .stream = (uint32_t)stream,
                                          .text = {text, allowed}});
    if (allowed < (size_t)got && !process->has_dropped) {
        warnx("%s writes faster than log_rate allows; dropping the excess", process->name);
        process->has_dropped = true;
    }
    process->logged += (uint64_t)got;
    return got;
}

/* True if there may be more. */
static bool read_pipe(struct process *process, int index, struct logs *logs)
{
    if (process->pipes[index] < 0)
        return false;

    ssize_t got = index == NEWS ? read_news(process) : read_output(process, index, logs);
    if (got == 0)
        close_pipe(&process->pipes[index]);
    return got > 0;
}

void process_read(struct process *process, const struct pollfd fds[PROCESS_PIPES],
                  struct logs *logs)
{
    for (int i = 0; i < PROCESS_PIPES; i++)
        if (fds[i].revents)
            read_pipe(process, i, logs);
}

void process_stop(struct process *process, uint64_t now)
{
    kill(process->pid, SIGTERM);
    process->kill_at = now + STOP_GRACE_MS;
}

uint64_t process_tick(struct process *process, uint64_t now)
{
    bool found;

    if (!process->pid)
        return NEVER;
    if (now >= process->kill_at) {
        /* Even a killed process stays for as long as its app computes in the secure world. */
        kill(process->pid, SIGKILL);
        tee_stop_app(watz_text(process->name), &found);
        process->kill_at = now + STOP_GRACE_MS;
    }
    return process->kill_at;
}

bool process_reap(struct process *process, struct logs *logs)
{
    int status;

    if (!process->pid || waitpid(process->pid, &status, WNOHANG) <= 0)
        return false;
    process->pid = 0;
    for (int i = 0; i < PROCESS_PIPES; i++) {
        while (read_pipe(process, i, logs))
            continue;
        close_pipe(&process->pipes[i]);
    }
    if (!process->has_outcome)
        fail(process, "the app's process ended",
             WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it gave no reason");
    return true;
}
