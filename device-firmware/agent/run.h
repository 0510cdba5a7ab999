/* Runs one app in the TA, from start to end. It takes over the process: its signals, its working
 * directory and, if it is root's, its user. */
#ifndef WATZ_AGENT_RUN_H
#define WATZ_AGENT_RUN_H

#include "agent/settings.h"
#include "wire/mqtt.h"

struct run {
    const struct settings *settings;
    struct watz_bytes key_list;
    struct watz_bytes launch;
    const char *bundle_path;
    bool attest; /* before any app code runs */
    int streams[3];
    bool output_is_live;      /* the app is told that it writes to a terminal */
    void (*on_started)(void); /* the TA has accepted the app; may be NULL */
};

struct outcome {
    watz_code code; /* WATZ_OK: the app ended by itself */
    uint32_t exit_status;
    char cause[WATZ_DETAIL_MAX + 1]; /* printable ASCII; may be empty */
};

/* Takes the cause up to its first NUL, and makes it printable. */
struct outcome outcome_of(watz_code code, struct watz_bytes cause);

struct outcome run_app(const struct run *run);

#endif
