/*
 * The child's side of an app's process. It starts watzd's program anew, so that it holds none of
 * watzd's memory: not the transport key, nor other apps' logs and launch records.
 */
#ifndef WATZD_APP_CHILD_H
#define WATZD_APP_CHILD_H

#include "agent/run.h"
#include "wire/desired.h"

/* Its pipes, from CHILD_FIRST_FD: this one, then the app's output and error. */
#define APP_CHILD_NEWS 0

/* Smaller than PIPE_BUF, so it arrives whole. */
struct app_child_news {
    uint32_t ended; /* otherwise, the TA accepted the app */
    struct outcome outcome;
};

/* Call first in main(). In a process that app_child_become() started, it does not return. */
void app_child_take_over(int argc, char **argv);

/* In a new child. */
_Noreturn void app_child_become(const struct settings *settings, struct watz_bytes key_list,
                                const struct watz_desired_app *app);

#endif
