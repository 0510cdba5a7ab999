/*
 * The door: every request that leaves an app, and its reply. Both sides run on one CPU, so a
 * message is this header in native byte order, then `length` bytes. Replies are untrusted.
 */
#ifndef WATZ_WIRE_DOOR_H
#define WATZ_WIRE_DOOR_H

#include <stdint.h>

/* One sealed record of a secret, and room to spare. */
#define WATZ_DOOR_PAYLOAD_MAX (65536U + 1024U)
/* Attestation exchanges that can be open at once; their handles count from 0. */
#define WATZ_DOOR_EXCHANGES 4U

enum watz_door_type {
    /* The app ended. handle: watz_code; value: exit status; payload: the cause. No reply. */
    WATZ_DOOR_EXIT = 1,
    /* handle: 1 or 2; payload: bytes, all of which are written. Reply: no payload. */
    WATZ_DOOR_WRITE = 2,
    /* handle: 0; value: most bytes. Reply: at least one byte, or none at the end. */
    WATZ_DOOR_READ = 3,
    /*
     * Replaces exchange `handle`. value: watz_door_step; payload: a host (empty for the fleet's
     * verifier), NUL, the body. Reply: no payload, once the verifier's status is known.
     */
    WATZ_DOOR_POST = 4,
    /* value: bytes of the exchange's answer. Reply: that many, or fewer only at its end. */
    WATZ_DOOR_RECEIVE = 5,
    /* Ends exchange `handle`, if it is open. Reply: no payload. */
    WATZ_DOOR_CLOSE = 6,
    /* wire/door_storage.h defines these. */
    WATZ_DOOR_STORAGE_FIRST = 32,
    WATZ_DOOR_STORAGE_LAST = 63,
};

enum watz_door_step {
    WATZ_DOOR_STEP_HANDSHAKE = 0,
    WATZ_DOOR_STEP_EVIDENCE = 1,
};

/* A reply repeats `type` and `handle`; its `value` is a watz_code. */
struct watz_door_header {
    uint32_t type;
    uint32_t handle;
    uint32_t value;
    uint32_t length;
};

struct watz_door_message {
    struct watz_door_header header;
    uint8_t payload[WATZ_DOOR_PAYLOAD_MAX];
};

/* All that the TA and Linux share. */
struct watz_door_shared {
    struct watz_door_message message;
};

#endif
