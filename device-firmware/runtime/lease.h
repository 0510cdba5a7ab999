/* Keeps a leased app within its time: renews the lease when it can, and ends the app if it must. */
#ifndef WATZ_RUNTIME_LEASE_H
#define WATZ_RUNTIME_LEASE_H

#include "wire/crypto.h"

/* Takes running time from the stored lease. False if there is a lease, and none of it is left. */
bool watz_lease_pay(void);

/* Attests the launch, which sets or lifts the lease. `code_key` is NULL unless it is wanted. */
watz_code watz_lease_attest(uint8_t *code_key);

/* For each answer of the fleet's verifier. `asked_at` is from before its handshake. */
void watz_lease_hear(watz_code verdict, uint32_t seconds, uint64_t asked_at);

/*
 * Renews or pays, if that is due, and ends an app that has no time left. Never in the middle of an
 * operation on the volume. The first `kept` bytes of the door's payload stay as they are.
 * Returns the nanoseconds until it is next due: WATZ_DOOR_FOR_EVER if there is no lease.
 */
uint64_t watz_lease_keep(size_t kept);

/* The app is ending, and its last commit must not wait for the verifier. */
void watz_lease_let_go(void);

#endif
