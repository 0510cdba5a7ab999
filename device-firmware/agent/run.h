/* Runs one app in the TA, from start to end. It takes over the process: its signals, its working
 * directory and, if it is root's, its user. */
#ifndef WATZ_AGENT_RUN_H
#define WATZ_AGENT_RUN_H

#include "agent/settings.h"
#include "wire/manifest.h"
#include "wire/mqtt.h"

struct run {
    const struct settings *settings;
    struct watz_bytes key_list;
    struct watz_bytes launch;
    const char *bundle_path;
    bool attest; /* before any app code runs */
    int streams[3];
    bool output_is_live; /* the app is told that it writes to a terminal */
    /* These may be NULL. The first is called once the TA has accepted the app. */
    void (*on_accepted)(const struct watz_health *rules);
    /* For WATZ_DOOR_STARTED and WATZ_DOOR_HEALTH, with their value. */
    void (*on_progress)(uint32_t request, bool is_so);
};

struct outcome {
    watz_code code; /* WATZ_OK: the app ended by itself */
    uint32_t exit_status;
    char cause[WATZ_DETAIL_MAX + 1]; /* printable ASCII; may be empty */
};

/* Takes the cause up to its first NUL, and makes it printable. */
struct outcome outcome_of(watz_code code, struct watz_bytes cause);

/* "cannot ACTION OBJECT", with the reason from errno. */
struct outcome outcome_of_error(const char *action, const char *object);

static inline bool outcome_is_failure(const struct outcome *outcome)
{
    return outcome->code != WATZ_OK || outcome->exit_status != 0;
}

struct outcome run_app(const struct run *run);

#endif
