/* One app of the board: gathers the facts for reconcile(), and carries out its decisions. */
#ifndef WATZD_APP_H
#define WATZD_APP_H

#include "agent/watzd/trial.h"

/* What all apps have in common. */
struct situation {
    const struct settings *settings;
    const struct board *board;
    struct plan *desired;         /* NULL before the first */
    struct plan *stored;          /* the same, unless the disk has refused it */
    struct outcome store_problem; /* then, why */
    /*
     * Once an app has started under a key list, the TA takes no older one. So this is the newest,
     * but not one that the next boot would lack.
     */
    struct watz_bytes key_list;
    bool is_online;
};

struct back_off {
    uint64_t delay_ms;
    uint64_t until;
};

struct app {
    char name[WATZ_NAME_MAX + 1]; /* empty in a free slot */

    struct plan *confirmed; /* NULL until a launch has passed its trial */
    bool has_exited;
    bool is_refused; /* the TA will not start it again */
    struct ending crash;
    struct back_off restart;

    struct trial trial;
    struct back_off advance;
    bool is_trial_unsaved;
    uint64_t note_at; /* when to show the desired launch record to the TA; NEVER once it has */

    struct process process;
    enum role role;
    bool is_stopping;
    struct outcome verdict; /* why it is being stopped, if it has failed */
};

/* Acts until there is nothing left to do now, and returns that last decision. */
struct decision app_settle(struct app *app, const struct situation *situation, uint64_t now);

/* Judges its health. True if it must be settled again; otherwise `wake_at` may be lowered. */
bool app_watch_health(struct app *app, uint64_t now, uint64_t *wake_at);

/* Call when its process has ended. */
void app_note_end(struct app *app, uint64_t now);

/* Ends its process, if it has one. With a code other than WATZ_OK, that counts as a failure. */
void app_stop(struct app *app, watz_code code, const char *cause, uint64_t now);

struct app_facts app_facts(const struct app *app, const struct situation *situation);

/* Takes NULL for "no plan". */
const struct plan_app *app_launch_in(const struct app *app, const struct plan *plan);

#endif
