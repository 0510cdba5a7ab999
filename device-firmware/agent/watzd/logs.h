/* App output on its way to the broker. Past a bound the oldest is dropped, so no app ever waits. */
#ifndef WATZD_LOGS_H
#define WATZD_LOGS_H

#include "agent/watzd/broker.h"
#include "wire/mqtt.h"

#define LOGS_WINDOW 16U

struct log_entry;

/* Starts as all zeroes. */
struct logs {
    struct log_entry *first, *last; /* not sent yet */
    size_t bytes;
    struct log_entry *sent[LOGS_WINDOW]; /* not acknowledged yet; oldest first */
    size_t sent_count;
    bool dropping;
};

void logs_add(struct logs *logs, const struct watz_log *log);
void logs_send(struct logs *logs, struct broker *broker);
void logs_acknowledge(struct logs *logs, int id);

/* For a new connection: what the last one did not acknowledge goes again. */
void logs_rewind(struct logs *logs);

#endif
