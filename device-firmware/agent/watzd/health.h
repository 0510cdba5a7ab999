/* Judges a running app by its manifest's `health`. No I/O. Times are watz_now_ms() values. */
#ifndef WATZD_HEALTH_H
#define WATZD_HEALTH_H

#include "watz_codes.h"

#include <stdbool.h>
#include <stdint.h>

/* An app's process passes on one sign of life in this long, at most. */
#define HEALTH_GRAIN_MS 100U

struct health_rules {
    uint64_t period_ms;
    uint64_t interval_ms; /* 0 if the app need not call watz_health() */
    uint64_t timeout_ms;
};

/* The times are NEVER until they have come. */
struct health {
    struct health_rules rules;
    uint64_t forked_at;
    uint64_t started_at; /* the app's own code */
    uint64_t first_sign_at;
    uint64_t last_sign_at;
    bool has_attested;
    bool said_unhealthy;
};

struct health_verdict {
    watz_code failure; /* or WATZ_OK */
    const char *cause;
    bool has_passed; /* its trial */
    uint64_t ask_again_at;
};

struct health health_at_fork(uint64_t now);

struct health_verdict health_judge(const struct health *health, bool on_trial, uint64_t now);

#endif
