/*
 * An app's right to run, as a board remembers it: two floors and a lease. The rules alone, with no
 * I/O, for the PTA and the host port. Times are nanoseconds of a clock that starts at power-on.
 */
#ifndef WATZ_WIRE_STANDING_H
#define WATZ_WIRE_STANDING_H

#include "wire/identity.h"

#define WATZ_NANOSECONDS 1000000000ULL

struct watz_floors {
    uint64_t version;
    uint64_t sequence;
};

/* What a verified launch record says. No pointer and no padding, as it passes to the PTA. */
struct watz_launch_terms {
    char app[WATZ_NAME_MAX + 1]; /* ends with NUL */
    uint64_t key_list_serial;    /* of the list that it was verified under */
    struct watz_floors own;
    struct watz_floors least;
};

/* Raises the floors, and then says whether the launch itself lies below one. */
watz_code watz_floors_apply(struct watz_floors *floors, const struct watz_launch_terms *terms);

/* Stored. Time is taken out of it before it is used, so a power cut gives none back. */
struct watz_lease {
    uint64_t length; /* 0 for no lease */
    uint64_t left;
};

/* The time that one instance has taken. All zeros at first. */
struct watz_meter {
    uint64_t started;
    uint64_t paid_until;
};

enum watz_lease_action {
    WATZ_LEASE_READ,
    /* Takes the next slice, if the last one is nearly over. */
    WATZ_LEASE_PAY,
    /* A new lease of `seconds`, which began `age` ago. 0 seconds lifts the lease. */
    WATZ_LEASE_GRANT,
    WATZ_LEASE_END,
};

struct watz_lease_call {
    uint32_t action;
    uint32_t seconds;
    uint64_t age;
    /* The results. */
    uint64_t paid;   /* the time that the instance may still run */
    uint64_t margin; /* PAY acts once `paid` is down to this; 0 if there is no lease */
};

void watz_lease_apply(struct watz_lease *lease, struct watz_meter *meter,
                      struct watz_lease_call *call, uint64_t now);

/* How long a computing app has, past its paid time, for a late payment or its last commit. */
#define WATZ_LEASE_GRACE (2 * WATZ_NANOSECONDS)

#endif
