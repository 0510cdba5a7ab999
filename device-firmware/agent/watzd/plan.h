/* A `down/desired` message that has passed every check. No I/O. */
#ifndef WATZD_PLAN_H
#define WATZD_PLAN_H

#include "agent/tee.h"
#include "wire/desired.h"
#include "wire/key_list.h"
#include "wire/launch.h"

#define PLAN_MESSAGE_MAX ((WATZ_APPS_MAX + 1) * WATZ_LAUNCH_MAX)

struct plan_app {
    struct watz_desired_app desired;
    uint64_t launch_sequence;
    uint8_t launch_hash[WATZ_DIGEST_SIZE];
    uint64_t version, minimum_version, oldest_sequence, volume_generation;
};

struct plan {
    unsigned holders;
    uint64_t sequence;
    uint64_t key_serial;
    struct watz_bytes key_list;
    size_t count;
    struct plan_app apps[WATZ_APPS_MAX];
    size_t size;
    uint8_t message[]; /* what the views above point into */
};

/* Gives a plan with one holder. */
watz_code plan_verify(struct watz_bytes message, const struct board *board, struct plan **plan);

/* Whether the TA refuses the other launch once it has seen this one. */
bool plan_rules_out(const struct plan_app *launch, const struct plan_app *other);

/* The rest take NULL for "no plan". */

bool plan_is_older(const struct plan *plan, const struct plan *than);
bool plan_came_from(const struct plan *plan, struct watz_bytes message);
const struct plan_app *plan_find(const struct plan *plan, struct watz_bytes name);
struct plan *plan_hold(struct plan *plan);
void plan_release(struct plan *plan);

#endif
