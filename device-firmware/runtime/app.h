/* An app's life: nothing of it is parsed before its signatures hold, and none runs before the seal.
 */
#ifndef WATZ_RUNTIME_APP_H
#define WATZ_RUNTIME_APP_H

#include "wire/bundle.h"
#include "wire/key_list.h"
#include "wire/launch.h"

/* What the app was started with, all of it verified. */
struct watz_app {
    struct watz_key_list keys;
    struct watz_launch launch;
    struct watz_manifest manifest;
};

/* The documents may lie in shared memory. */
struct watz_start {
    struct watz_bytes key_list;
    struct watz_bytes launch;
    struct watz_bytes bundle;
    uint64_t wall_clock_ns;
    bool must_attest;
};

/* One attempt only. After WATZ_OK, watz_door_resume() runs the app. */
watz_code watz_app_start(const struct watz_start *start);

/* In place of a start: raises the app's floors. A launch that lies below one is no failure. */
watz_code watz_app_note_launch(struct watz_bytes key_list, struct watz_bytes launch);

const struct watz_app *watz_app(void);

#endif
