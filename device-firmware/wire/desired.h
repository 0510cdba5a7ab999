/* What one board should be running, signed by a release key. */
#ifndef WATZ_WIRE_DESIRED_H
#define WATZ_WIRE_DESIRED_H

#include "wire/cose.h"
#include "wire/identity.h"

#define WATZ_APPS_MAX 16U

struct watz_desired_app {
    struct watz_bytes name;
    struct watz_bytes launch; /* a signed document of its own, which is not checked here */
    const uint8_t *release;
    const uint8_t *bundle_hash;
    uint64_t bundle_size;
    bool run; /* otherwise it is stopped, and its files are kept */
};

struct watz_desired {
    const uint8_t *device_id;
    uint64_t sequence;
    size_t count;
    struct watz_desired_app apps[WATZ_APPS_MAX];
};

/* Gives views into `document`. After a refusal, `desired` holds no app. */
watz_code watz_desired_verify(struct watz_bytes document, const struct watz_keys *release_keys,
                              struct watz_desired *desired);

#endif
