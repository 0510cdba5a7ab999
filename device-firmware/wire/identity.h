/* Who is speaking: a board, and the app that an instance was sealed as. */
#ifndef WATZ_WIRE_IDENTITY_H
#define WATZ_WIRE_IDENTITY_H

#include "wire/crypto.h"

#define WATZ_DEVICE_ID_SIZE 16U
#define WATZ_NAME_MAX 63U

/* Holds no pointer and no padding, so it can be copied from the TA to the PTA. */
struct watz_identity {
    char app[WATZ_NAME_MAX + 1]; /* ends with NUL */
    uint8_t release[WATZ_DIGEST_SIZE];
    uint8_t wasm_hash[WATZ_DIGEST_SIZE];
    uint8_t aot_hash[WATZ_DIGEST_SIZE];
    uint8_t launch_hash[WATZ_DIGEST_SIZE];
    uint64_t launch_sequence;
};

watz_code watz_device_id(const uint8_t attestation_key[WATZ_POINT_SIZE],
                         uint8_t device_id[WATZ_DEVICE_ID_SIZE]);

/* The name of a secret, or of an app in a desired state. */
bool watz_is_name(struct watz_bytes text);

/* A name, or one that is reserved for `watz run`. */
bool watz_is_app_name(struct watz_bytes text);

/* The app's name; empty, and so no valid name, if it lacks its NUL. */
struct watz_bytes watz_identity_app(const struct watz_identity *identity);

#endif
