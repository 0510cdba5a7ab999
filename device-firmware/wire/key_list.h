/* The fleet's online keys, signed by its root. */
#ifndef WATZ_WIRE_KEY_LIST_H
#define WATZ_WIRE_KEY_LIST_H

#include "wire/cose.h"

/* No list of the right form is longer. */
#define WATZ_KEY_LIST_MAX 1024U

struct watz_key_list {
    uint64_t serial;
    struct watz_keys release;
    struct watz_keys verifier;
    struct watz_keys publish; /* publications are sealed to the first */
};

/* The keys are views into `document`. */
watz_code watz_key_list_verify(struct watz_bytes document,
                               const uint8_t fleet_root[WATZ_POINT_SIZE],
                               struct watz_key_list *list);

#endif
