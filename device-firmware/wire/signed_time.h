/* The verifier's time, in answer to a nonce. */
#ifndef WATZ_WIRE_SIGNED_TIME_H
#define WATZ_WIRE_SIGNED_TIME_H

#include "wire/cose.h"

#define WATZ_TIME_NONCE_SIZE 32U
#define WATZ_TIME_REQUEST_SIZE (WATZ_TIME_NONCE_SIZE + 4U)
#define WATZ_SIGNED_TIME_MAX 256U

watz_code watz_time_write_request(const uint8_t nonce[WATZ_TIME_NONCE_SIZE],
                                  uint8_t request[WATZ_TIME_REQUEST_SIZE]);

/* An answer to another nonce is WATZ_REPLAYED. */
watz_code watz_time_verify(struct watz_bytes answer, const struct watz_keys *verifier_keys,
                           const uint8_t nonce[WATZ_TIME_NONCE_SIZE], uint64_t *nanoseconds);

#endif
