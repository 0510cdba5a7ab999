/* The board's apps, and the desired state and bundles that they share. */
#ifndef WATZD_APPS_H
#define WATZD_APPS_H

#include "agent/watzd/app.h"
#include "agent/watzd/downloads.h"

/* The desired apps, and as many again that are on their way out. */
#define APP_SLOTS (2 * WATZ_APPS_MAX)
#define APP_FDS (APP_SLOTS * PROCESS_PIPES)

struct apps {
    struct situation situation;
    struct app slots[APP_SLOTS];
    struct downloads downloads;
    struct logs logs;
    bool closing;
    uint64_t reconcile_at;
};

/* `apps` starts as all zeroes. Takes up the stored desired state. */
void apps_open(struct apps *apps, const struct settings *settings, const struct board *board);

/* Takes a `down/desired` message. False if it fails the checks. */
bool apps_desire(struct apps *apps, struct watz_bytes message);

/* Does what is due, and returns the time by which to call it again. */
uint64_t apps_tick(struct apps *apps, bool is_online, uint64_t now);

void apps_watch(const struct apps *apps, struct pollfd fds[APP_FDS]);
void apps_read(struct apps *apps, const struct pollfd fds[APP_FDS]);

/* Call on SIGCHLD. */
void apps_reap(struct apps *apps, uint64_t now);

/* For a board that is revoked: each app with a lease stops, and must attest to start again. */
void apps_end_leases(struct apps *apps, uint64_t now);

/* Stops every app, and starts no more. */
void apps_close(struct apps *apps, uint64_t now);
bool apps_are_running(const struct apps *apps);

/* NULL if it has no slot. The empty name finds a free one. */
struct app *apps_find(struct apps *apps, struct watz_bytes name);

#endif
