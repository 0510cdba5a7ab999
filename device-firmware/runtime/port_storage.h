/* What the port keeps from run to run. All of it belongs to the sealed app. */
#ifndef WATZ_RUNTIME_PORT_STORAGE_H
#define WATZ_RUNTIME_PORT_STORAGE_H

#include "runtime/volume/format.h"
#include "wire/standing.h"

/* The part of the app's record that is the volume's. All zeros until it is first written. */
struct watz_volume_record {
    uint64_t generation;
    struct volume_ref root;
};

/* These five are refused to the apps of `watz run`. */
watz_code watz_port_lease(struct watz_lease_call *call);
/* The same at each start of this release of this app, and for nothing else. */
watz_code watz_port_sealing_key(uint8_t key[WATZ_GCM_KEY_SIZE]);
/* Refused to a withdrawn release, and to a leased app that has no paid time. */
watz_code watz_port_volume_key(uint8_t key[WATZ_GCM_KEY_SIZE]);
watz_code watz_port_read_record(struct watz_volume_record *record);
/* Is done whole or not at all. A higher generation also lifts the lease. */
watz_code watz_port_write_record(const struct watz_volume_record *record);

/* Keeps AES-GCM set up with the key, for the two calls below. Once only, if it succeeds. */
watz_code watz_port_set_block_key(const uint8_t key[WATZ_GCM_KEY_SIZE]);

/* Uses the reference's nonce, and sets its tag. */
bool watz_port_seal_block(struct volume_ref *ref, const uint8_t *plain, uint8_t *sealed);

/* After false, what is in `plain` must not be used. */
bool watz_port_open_block(const struct volume_ref *ref, const uint8_t *sealed, uint8_t *plain);

#endif
