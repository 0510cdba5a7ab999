/* The child process that runs one app, as `watzctl run` would. */
#ifndef WATZD_PROCESS_H
#define WATZD_PROCESS_H

#include "agent/run.h"
#include "agent/watzd/health.h"
#include "agent/watzd/log_rate.h"
#include "agent/watzd/logs.h"
#include "agent/watzd/plan.h"

#include <sys/types.h>

/* The child's news, then the app's standard output and error, each at its stream's number. */
#define PROCESS_PIPES 3

/* How a run ended. */
struct ending {
    struct outcome outcome;
    size_t output_size;
    uint8_t output[WATZ_LAST_OUTPUT_MAX]; /* the last of both streams */
};

void ending_add_output(struct ending *ending, struct watz_bytes text);

struct process {
    pid_t pid; /* 0 when there is none */
    char name[WATZ_NAME_MAX + 1];
    int pipes[PROCESS_PIPES]; /* -1 once closed */
    uint8_t run[WATZ_RUN_ID_SIZE];
    uint64_t logged;
    struct log_rate log_rate;
    bool has_dropped;
    struct health health;
    bool has_outcome;
    struct ending ending;
    uint64_t kill_at; /* NEVER unless it was told to stop */
};

/* If it returns false, `ending` says why. */
bool process_start(struct process *process, const struct settings *settings,
                   struct watz_bytes key_list, const struct plan_app *app, bool must_attest);

void process_watch(const struct process *process, struct pollfd fds[PROCESS_PIPES]);
void process_read(struct process *process, const struct pollfd fds[PROCESS_PIPES],
                  struct logs *logs);

void process_read_news(struct process *process);

void process_stop(struct process *process, uint64_t now);

/* Forces a stop that is overdue. Returns the time by which to call it again. */
uint64_t process_tick(struct process *process, uint64_t now);

/* True if the process has just ended; all its output is then in `logs`, and `ending` is set. */
bool process_reap(struct process *process, struct logs *logs);

#endif
