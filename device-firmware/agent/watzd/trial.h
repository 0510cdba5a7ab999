/* The trial of an app's new launch, and the part of it that outlasts a power cut. */
#ifndef WATZD_TRIAL_H
#define WATZD_TRIAL_H

#include "agent/watzd/process.h"
#include "agent/watzd/reconcile.h"

struct trial {
    uint8_t launch_hash[WATZ_DIGEST_SIZE];
    uint8_t bundle_hash[WATZ_DIGEST_SIZE];
    enum trial_stage stage;
    uint64_t unfinished;  /* tries that have begun, and whose end was never seen */
    bool has_failed;      /* at least once */
    struct ending ending; /* why it failed; or else why it was put off, if it was */
};

bool trial_is_of(const struct trial *trial, const struct plan_app *launch);

/* Takes up what the disk knows of this launch. A launch that was cut off too often has failed. */
void trial_load(struct trial *trial, const char *app, const struct plan_app *launch);

/* False sets errno. */
bool trial_save(const struct trial *trial, const char *app);

#endif
