/*
 * Carries the apps' outboxes to the verifier. One batch is under way at a time, so an app's
 * publications arrive in order, and they leave the disk only on the verifier's receipt.
 */
#ifndef WATZD_PUBLICATIONS_H
#define WATZD_PUBLICATIONS_H

#include "agent/watzd/broker.h"
#include "wire/identity.h"
#include "wire/mqtt.h"

#define RESTING_MAX 32U

struct publications {
    int changes_fd; /* inotify */
    bool may_be_waiting;
    char app[WATZ_NAME_MAX + 1]; /* whose batch went last; apps take turns */

    /* Apps whose publications cannot go now. They are passed over, so that the others' can. */
    char resting[RESTING_MAX][WATZ_NAME_MAX + 1];
    size_t resting_count;
    uint64_t rest_ends_at;

    uint8_t batch[WATZ_BATCH_MESSAGE_MAX];
    size_t batch_size; /* 0 if none is under way */
    uint64_t first, count;
    uint64_t send_at;
};

/* In the state folder, which is the working directory. */
void publications_open(struct publications *publications);

/* Call when `changes_fd` is readable. */
void publications_note_changes(struct publications *publications);

/* Returns when it is next due. */
uint64_t publications_tick(struct publications *publications, struct broker *broker, uint64_t now);

void publications_take_receipt(struct publications *publications, struct watz_bytes message,
                               uint64_t now);

#endif
