/* Decides, for one app, the next step from what it is towards what it should be. No I/O. */
#ifndef WATZD_RECONCILE_H
#define WATZD_RECONCILE_H

#include <stdbool.h>
#include <stdint.h>

/* How the desired state compares with the version that the board starts, the installed one. */
enum difference {
    DIFFERENCE_NONE,
    DIFFERENCE_PAPERS, /* the same launch record and release, in another desired state */
    DIFFERENCE_LAUNCH, /* another launch record or release, or nothing is installed */
    DIFFERENCE_REMOVED,
};

enum life {
    LIFE_NEW, /* the installed version has not been started yet */
    LIFE_RUNNING,
    LIFE_STOPPING,
    LIFE_EXITED,
    LIFE_FAILED,
};

struct app_facts {
    enum difference difference;
    enum life life;
    bool has_desired_bundle;
    bool has_installed_bundle;
    uint64_t retry_at; /* after a failure */
};

enum action {
    ACTION_NONE,
    ACTION_INSTALL,
    ACTION_START,
    ACTION_STOP,
    ACTION_FORGET,
};

struct decision {
    enum action action; /* after any but ACTION_NONE, ask again */
    bool fetch;         /* the desired bundle */
    uint64_t ask_again_at;
};

struct decision reconcile(const struct app_facts *facts, uint64_t now);

#endif
