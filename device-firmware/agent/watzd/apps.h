/* The board's apps: gathers the facts for reconcile(), and carries out its decisions. */
#ifndef WATZD_APPS_H
#define WATZD_APPS_H

#include "agent/watzd/downloads.h"
#include "agent/watzd/process.h"
#include "agent/watzd/reconcile.h"

/* The desired apps, and as many again that are on their way out. */
#define APP_SLOTS (2 * WATZ_APPS_MAX)
#define APP_FDS (APP_SLOTS * PROCESS_PIPES)

struct app {
    char name[WATZ_NAME_MAX + 1]; /* empty in a free slot */
    struct plan *installed;       /* NULL until its first bundle is here */
    enum life life;
    struct process process;
    struct outcome outcome; /* of the last run */
    uint64_t started_at;
    uint64_t restart_delay_ms;
    uint64_t retry_at;
};

struct apps {
    const struct settings *settings;
    const struct board *board;
    struct plan *desired; /* NULL before the first */
    struct app slots[APP_SLOTS];
    struct downloads downloads;
    struct logs logs;
    bool closing;
    uint64_t reconcile_at;
};

/* Takes up the stored desired state. */
void apps_open(struct apps *apps, const struct settings *settings, const struct board *board);

/* Takes a `down/desired` message, if it passes the checks. */
void apps_desire(struct apps *apps, struct watz_bytes message);

void apps_receive_chunk(struct apps *apps, struct watz_bytes message, uint64_t now);

/* Does what is due, and returns the time by which to call it again. */
uint64_t apps_tick(struct apps *apps, uint64_t now);

void apps_watch(const struct apps *apps, struct pollfd fds[APP_FDS]);
void apps_read(struct apps *apps, const struct pollfd fds[APP_FDS]);

/* Call on SIGCHLD. */
void apps_reap(struct apps *apps, uint64_t now);

/* Stops every app, and starts no more. */
void apps_close(struct apps *apps, uint64_t now);
bool apps_are_running(const struct apps *apps);

/* Writes the `up/state` message. */
watz_code apps_state(struct apps *apps, uint8_t out[WATZ_STATE_MESSAGE_MAX], size_t *size);

#endif
