/*
 * Moves the volume from one whole state to the next. Blocks are written, and commits made, only
 * between steps; a step gets its room before it starts, so only damage can make it fail halfway.
 */
#ifndef WATZ_VOLUME_TRANSACTION_H
#define WATZ_VOLUME_TRANSACTION_H

#include "runtime/volume/cache.h"
#include "runtime/volume/volume.h"

enum step_kind {
    STEP_READ,
    /* Adds no block, so it can go ahead on a full disk and over the quota. */
    STEP_CHANGE,
    STEP_GROW,
};

/* The quota applies from transaction_set_quota() on. */
volume_error transaction_open(const struct volume_settings *settings);
void transaction_set_quota(uint64_t quota);
void transaction_close(void);

struct block *transaction_head(void);

/* Ends the step before, and with it the life of every pointer into the cache. */
volume_error step_begin(enum step_kind kind);

#endif
