/* Tells the verifier the board's state, again and again until it has heard. */
#ifndef WATZD_REPORTS_H
#define WATZD_REPORTS_H

#include "agent/watzd/apps.h"

/* Starts as all zeroes. */
struct reports {
    uint8_t digest[WATZ_DIGEST_SIZE]; /* of the last one that was sent */
    uint64_t free_disk;               /* as it says; a change in this alone is no news */
    bool is_heard;
    bool is_first; /* on its connection */
    uint64_t patience_ms;
    uint64_t send_at;
};

/* Sends the state if it has changed or is due. Returns when it is next due. */
uint64_t reports_tick(struct reports *reports, struct apps *apps, struct broker *broker,
                      uint64_t now);

/* For a new connection. */
void reports_rewind(struct reports *reports);

/* Makes a report due now. */
void reports_ask(struct reports *reports);

/* Takes a `down/heard` message. */
void reports_take_answer(struct reports *reports, struct watz_bytes message, uint64_t period_ms,
                         uint64_t now);

#endif
