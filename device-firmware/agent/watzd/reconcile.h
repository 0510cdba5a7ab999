/*
 * Decides, for one app, the next step from what it is towards what it should be. No I/O.
 *
 * An app has up to two launches: the confirmed one, and the desired one while that is new.
 */
#ifndef WATZD_RECONCILE_H
#define WATZD_RECONCILE_H

#include <stdbool.h>
#include <stdint.h>

/* What the desired state asks for. */
enum wish {
    WISH_CONFIRMED,
    WISH_NEW,
    WISH_STOPPED,
    WISH_REMOVED,
};

/* What the app's process runs. */
enum role {
    ROLE_NONE,
    ROLE_CONFIRMED,
    ROLE_TRIAL,
    ROLE_UNWANTED, /* a withdrawn release, or the trial of a launch that is no longer desired */
    ROLE_STOPPING,
};

enum trial_stage {
    TRIAL_WAITING,
    TRIAL_BEGUN, /* the disk says so, which keeps a release that crashes the board from looping */
    TRIAL_PASSED,
    TRIAL_FAILED,
};

struct app_facts {
    enum wish wish;
    enum role role;
    enum trial_stage trial;
    bool is_online;
    bool is_stored; /* the desired state is on the disk */
    bool has_desired_bundle;
    bool has_fallback;   /* the confirmed launch could be started */
    bool has_old_papers; /* it was confirmed under another desired state */
    bool has_exited;     /* it has ended by itself, with status 0 */
    uint64_t restart_at; /* not before this, after it has failed */
    uint64_t advance_at; /* the trial and the papers wait for this, after a setback */
};

enum action {
    ACTION_NONE,
    ACTION_START_CONFIRMED,
    ACTION_BEGIN_TRIAL,
    ACTION_START_TRIAL,
    ACTION_CONFIRM,
    ACTION_STOP,
    ACTION_FORGET,
};

struct decision {
    enum action action; /* after any but ACTION_NONE, ask again */
    bool wants_bundle;  /* the desired one is to be kept, or fetched */
    uint64_t ask_again_at;
};

struct decision reconcile(const struct app_facts *facts, uint64_t now);

/* The new launch has failed for good, and the app stays with the confirmed one. */
bool is_rolled_back(const struct app_facts *facts);

#endif
