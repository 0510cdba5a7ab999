/*
 * Records in flash, safe from a power cut at any write. One erase block holds a log, in which an
 * app's last entry counts; when it is full, those entries move to the other. One caller at a time.
 */
#ifndef WATZ_QEMU_RECORD_LOG_H
#define WATZ_QEMU_RECORD_LOG_H

#include <stdbool.h>
#include <stdint.h>

/* A record starts with its key. */
#define RECORD_LOG_RECORD_SIZE 240U
#define RECORD_LOG_KEY_SIZE 64U
#define RECORD_LOG_KEYS_MAX 512U

struct record_log {
    uint32_t block;    /* its offset in flash */
    uint32_t sequence; /* of that block; 0 if neither has a log yet */
    uint32_t end;      /* the first entry that was never written to */
};

void record_log_open(struct record_log *log);

/* Fills in the record that has the key with which `record` starts. */
bool record_log_find(const struct record_log *log, void *record);

/* False if flash fails, or for a key too many. Open the log again after that. */
bool record_log_put(struct record_log *log, const void *record);

#endif
