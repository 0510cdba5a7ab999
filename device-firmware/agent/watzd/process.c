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
#define NEWS_AT_ONCE 32

void ending_add_output(struct ending *ending, struct watz_bytes text)
{
    const size_t added = (size_t)lesser(text.size, sizeof(ending->output));
    const size_t kept = (size_t)lesser(ending->output_size, sizeof(ending->output) - added);

    memmove(ending->output, ending->output + ending->output_size - kept, kept);
    memcpy(ending->output + kept, text.data + text.size - added, added);
    ending->output_size = kept + added;
}

static void close_pipe(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static void fail(struct process *process, const char *what, const char *why)
{
    struct outcome *outcome = &process->ending.outcome;

    *outcome = (struct outcome){.code = WATZ_FAILED};
    snprintf(outcome->cause, sizeof(outcome->cause), "%s: %s", what, why);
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
                   struct watz_bytes key_list, const struct plan_app *app, bool must_attest)
{
    int theirs[PROCESS_PIPES] = {-1, -1, -1};
    pid_t pid = -1;

    *process = (struct process){.pipes = {-1, -1, -1}, .kill_at = NEVER};
    process->health = health_at_fork(watz_now_ms());
    process->log_rate.bytes_a_second = settings->log_rate;
    memcpy(process->name, app->desired.name.data, app->desired.name.size);
    if (watz_random(process->run, sizeof(process->run)) == WATZ_OK &&
        open_pipes(process->pipes, theirs))
        pid = child_fork(theirs, PROCESS_PIPES);
    if (pid == 0)
        app_child_become(settings, key_list, &app->desired, must_attest);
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

/* The child is unprivileged and faces the network, so nothing is taken as it is. */
static void take_news(struct process *process, const struct app_child_news *news, uint64_t now)
{
    struct health *health = &process->health;
    struct outcome *outcome = &process->ending.outcome;

    switch (news->event) {
    case APP_CHILD_ACCEPTED:
        health->rules =
            (struct health_rules){news->rules.period * SECOND_MS, news->rules.interval * SECOND_MS,
                                  news->rules.timeout * SECOND_MS};
        break;
    case APP_CHILD_STARTED:
        health->started_at = lesser(health->started_at, now);
        health->has_attested = news->is_so != 0;
        break;
    case APP_CHILD_HEALTH:
        health->first_sign_at = lesser(health->first_sign_at, now);
        health->last_sign_at = now;
        health->said_unhealthy |= !news->is_so;
        break;
    default:
        process->has_outcome = true;
        *outcome = outcome_of(news->outcome.code,
                              WATZ_BYTES(news->outcome.cause, sizeof(news->outcome.cause)));
        outcome->exit_status = news->outcome.exit_status;
    }
}

static ssize_t read_news(struct process *process)
{
    struct app_child_news news[NEWS_AT_ONCE];
    const ssize_t got = read(process->pipes[APP_CHILD_NEWS], news, sizeof(news));

    for (ssize_t i = 0; i < got / (ssize_t)sizeof(*news); i++)
        take_news(process, &news[i], watz_now_ms());
    return got;
}

static ssize_t read_output(struct process *process, int stream, struct logs *logs)
{
    uint8_t text[WATZ_LOG_TEXT_MAX];
    ssize_t got = read(process->pipes[stream], text, sizeof(text));

    if (got <= 0)
        return got;
    ending_add_output(&process->ending, WATZ_BYTES(text, (size_t)got));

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

void process_read_news(struct process *process)
{
    if (process->pid)
        read_pipe(process, APP_CHILD_NEWS, NULL);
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
