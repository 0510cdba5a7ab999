/* Keeps the board enrolled and connected. */
#ifndef WATZD_UPLINK_H
#define WATZD_UPLINK_H

#include "agent/watzd/broker.h"

#include <sys/types.h>

struct uplink {
    const struct settings *settings;
    struct broker broker;
    bool enrolled;
    struct broker_address address;

    uint64_t connect_at;
    uint64_t offline_since;
    uint64_t online_since; /* NEVER while offline */
    bool address_worked;
    unsigned refusals; /* in a row */
    char last_problem[128];

    pid_t enroller; /* enrolment blocks, so a child does it; or 0 */
    uint64_t enrol_at;
    uint64_t enrolling_since;
    watz_code last_refusal;
    uint64_t calm_until; /* no new enrolment before this, as the last one did not help */
    uint64_t calm_ms;
    uint64_t next_asked_at; /* the earliest time for an attempt that the verifier asks for */
};

void uplink_open(struct uplink *uplink, const struct settings *settings, const char *device_id,
                 const struct broker_listener *listener, uint64_t now);

/* Does what is due, and returns the time by which to call it again. */
uint64_t uplink_tick(struct uplink *uplink, uint64_t now);

/* Enrols once more, which attests the board and renews its certificate. */
void uplink_attest(struct uplink *uplink, uint64_t now);

/* Call on SIGCHLD. */
void uplink_reap(struct uplink *uplink, uint64_t now);

void uplink_close(struct uplink *uplink);

#endif
