/*
 * The child's side of an app's process. It starts watzd's program anew, so that it holds none of
 * watzd's memory: not the transport key, nor other apps' logs and launch records.
 */
#ifndef WATZD_APP_CHILD_H
#define WATZD_APP_CHILD_H

#include "agent/run.h"
#include "wire/desired.h"
#include "wire/manifest.h"

/* Its pipes, from CHILD_FIRST_FD: this one, then the app's output and error. */
#define APP_CHILD_NEWS 0

enum app_child_event {
    APP_CHILD_ACCEPTED, /* by the TA */
    APP_CHILD_STARTED,  /* `is_so` if it has attested */
    APP_CHILD_HEALTH,   /* `is_so` if it is healthy */
    APP_CHILD_ENDED,
};

/* Smaller than PIPE_BUF, so it arrives whole. */
struct app_child_news {
    uint32_t event;
    uint32_t is_so;
    struct watz_health rules; /* when accepted */
    struct outcome outcome;   /* when ended */
};

/* Call early in main(). In a process that app_child_become() started, it does not return. */
void app_child_take_over(int argc, char **argv);

/* In a new child. */
_Noreturn void app_child_become(const struct settings *settings, struct watz_bytes key_list,
                                const struct watz_desired_app *app, bool must_attest);

#endif
