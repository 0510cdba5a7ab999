/* Passes on the output that an app leaves in the shared buffer, even while it goes on computing. */
#ifndef WATZ_DOOR_OUTPUT_H
#define WATZ_DOOR_OUTPUT_H

#include "door/settings.h"
#include "watz_codes.h"
#include "wire/door.h"

#include <pthread.h>

struct watz_output {
    const struct watz_door_settings *settings;
    struct watz_door_output *shared;
    pthread_t thread;
    pthread_mutex_t lock; /* for all that follows */
    pthread_cond_t wake;
    bool app_runs, thread_sleeps, is_closing;
    uint32_t taken;
    bool is_lost; /* some could not be written, though it still had a reader */
};

/* Starts a thread. False sets errno. */
bool watz_output_open(struct watz_output *output, struct watz_door_output *shared,
                      const struct watz_door_settings *settings);

/* Call these around each run of the app. The second writes all that is left. */
void watz_output_before_run(struct watz_output *output);
void watz_output_after_run(struct watz_output *output);

void watz_output_close(struct watz_output *output);

#endif
