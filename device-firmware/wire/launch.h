/* The signed permission to start one app on one board, with given arguments. */
#ifndef WATZ_WIRE_LAUNCH_H
#define WATZ_WIRE_LAUNCH_H

#include "wire/cose.h"
#include "wire/identity.h"
#include "wire/reader.h"

#define WATZ_LAUNCH_MAX 32768U

struct watz_launch {
    const uint8_t *device_id;
    struct watz_bytes app;
    uint64_t sequence;
    const uint8_t *release;
    struct watz_list arguments; /* from argv[1] */
    struct watz_list environment;
    uint64_t volume_generation;     /* a higher one than the volume's own empties the volume */
    uint64_t version;               /* the release's number within the app */
    uint64_t minimum_version;       /* the app's version floor rises to this */
    uint64_t oldest_sequence;       /* and its launch floor to this */
    uint8_t hash[WATZ_DIGEST_SIZE]; /* of the payload */
};

/* Gives views into `record`. */
watz_code watz_launch_verify(struct watz_bytes record, const struct watz_keys *release_keys,
                             struct watz_launch *launch);

/* WATZ_WRONG_DEVICE or WATZ_RELEASE_NOT_ALLOWED, unless the record names both. */
watz_code watz_launch_allows(const struct watz_launch *launch,
                             const uint8_t device_id[WATZ_DEVICE_ID_SIZE],
                             const uint8_t release[WATZ_DIGEST_SIZE]);

/* The name that a record claims, so that Linux can stop what the TA starts from it. */
watz_code watz_launch_peek_app(struct watz_bytes record, struct watz_bytes *untrusted_app);

#endif
