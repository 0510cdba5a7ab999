#include "agent/watzd/process.h"

#include "agent/watzd/app_child.h"
#include "agent/watzd/child.h"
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

#define STOP_GRACE_MS (6 * SECOND_MS)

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
        app_child_become(settings, key_list, &app->desired);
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
    struct app_child_news news;
    ssize_t got = read(process->pipes[APP_CHILD_NEWS], &news, sizeof(news));

    if (got == sizeof(news)) {
        process->accepted |= !news.ended;
        process->has_outcome = news.ended != 0;
        /* The child is unprivileged and faces the network, so its text is not taken as it is. */
        process->outcome = outcome_of(news.outcome.code,
                                      WATZ_BYTES(news.outcome.cause, sizeof(news.outcome.cause)));
        process->outcome.exit_status = news.outcome.exit_status;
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

    ssize_t got = index == APP_CHILD_NEWS ? read_news(process) : read_output(process, index, logs);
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
