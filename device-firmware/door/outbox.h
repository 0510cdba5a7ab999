/*
 * An app's publications on their way to the verifier: one file each in the app's folder, numbered
 * in order. The door adds to the end, and watzd takes from the start.
 */
#ifndef WATZ_DOOR_OUTBOX_H
#define WATZ_DOOR_OUTBOX_H

#include "watz_codes.h"
#include "wire/bytes.h"

#define WATZ_OUTBOX_CAPACITY 1024U

struct watz_outbox {
    const char *folder; /* may be NULL */
    uint64_t next;      /* 0 until the folder has been read */
};

struct watz_outbox_name {
    char text[32];
};

struct watz_outbox_name watz_outbox_name(uint64_t number);

/* The lowest and the highest number in an open folder; false if it holds no publication. */
bool watz_outbox_range(int folder, uint64_t *first, uint64_t *last);

/* After WATZ_OK the publication outlasts a power cut. A full queue or disk is WATZ_QUEUE_FULL. */
watz_code watz_outbox_add(struct watz_outbox *outbox, struct watz_bytes publication);

#endif
