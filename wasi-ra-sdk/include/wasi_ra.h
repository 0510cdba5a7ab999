/*
 * WASI-RA: an app proves which code it is, and receives its secret.
 *
 *     wasi_ra_net_handshake      agree on keys with the verifier; gives a context and an anchor
 *     wasi_ra_collect_quote      have the board sign the anchor and this app's identity
 *     wasi_ra_net_send_quote     send that to the verifier, encrypted
 *     wasi_ra_net_receive_data   receive the secret named `default`, or the refusal
 *     wasi_ra_dispose_quote, wasi_ra_net_dispose
 *
 * Every call returns a number from watz_codes.h: WATZ_OK (0), or a reason that watz_code_slug()
 * and watz_code_meaning() put into words. Any call gives WATZ_BAD_POINTER for memory that the app
 * does not have. An app can hold 4 contexts and 4 quotes at once; one more is WATZ_TOO_MANY.
 *
 * This is the published ABI: import module `env`, and only i32 arguments and results.
 *
 * Attestation vouches for the app's code, arguments and environment. It says nothing of standard
 * input, which root on the board can write, or of standard output, which root can read.
 */
#ifndef WASI_RA_H
#define WASI_RA_H

#include <stdint.h>

#include "watz_codes.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __wasm__
#define WASI_RA_IMPORT(name) __attribute__((import_module("env"), import_name(#name)))
#else
#define WASI_RA_IMPORT(name)
#endif

#define WASI_RA_ANCHOR_SIZE 32
#define WASI_RA_KEY_COORDINATE_SIZE 32

typedef uint32_t wasi_ra_context;
typedef uint32_t wasi_ra_quote;

/*
 * Opens a channel to a verifier, and writes the channel's anchor and context.
 *
 * `host` ends with NUL. "" is the fleet's verifier; any other must be among the `verifiers` of
 * watz.toml, or the result is WATZ_NOT_IN_MANIFEST.
 *
 * `key_x` and `key_y` are the P-256 point that the verifier must prove it holds, 32 bytes each,
 * big-endian. With both sizes 0 it must hold the fleet's verifier key: the check cannot be turned
 * off. A peer that fails it is WATZ_FALSE_VERIFIER, and gets no evidence.
 *
 * `anchor_size` is WASI_RA_ANCHOR_SIZE.
 */
WASI_RA_IMPORT(wasi_ra_net_handshake)
int32_t wasi_ra_net_handshake(const char *host, const uint8_t *key_x, uint32_t key_x_size,
                              const uint8_t *key_y, uint32_t key_y_size, uint8_t *anchor,
                              uint32_t anchor_size, wasi_ra_context *context);

/*
 * Makes signed evidence of this app on this board, bound to an anchor of 8 to 64 bytes.
 * Only a quote over the anchor of one of this app's own handshakes can release a secret.
 */
WASI_RA_IMPORT(wasi_ra_collect_quote)
int32_t wasi_ra_collect_quote(const uint8_t *anchor, uint32_t anchor_size, wasi_ra_quote *quote);

/*
 * Sends a quote over the channel, once. WATZ_OK does not mean that it was accepted: the verdict
 * comes from wasi_ra_net_receive_data(). A refusal that the verifier could not encrypt, such as
 * WATZ_UNKNOWN_SESSION, is returned here; Linux can forge those, so take them only as hints.
 */
WASI_RA_IMPORT(wasi_ra_net_send_quote)
int32_t wasi_ra_net_send_quote(wasi_ra_context context, wasi_ra_quote quote);

/*
 * Receives the secret, or returns the verifier's refusal, such as WATZ_DEVICE_NOT_ENDORSED.
 *
 * `*size` is the buffer's capacity going in, and the secret's length coming out. If the buffer is
 * too small, the result is WATZ_SHORT_BUFFER, `*size` is the size needed, and the call can be
 * repeated.
 */
WASI_RA_IMPORT(wasi_ra_net_receive_data)
int32_t wasi_ra_net_receive_data(wasi_ra_context context, void *buffer, uint32_t *size);

/* Closes a channel and forgets its keys. */
WASI_RA_IMPORT(wasi_ra_net_dispose)
int32_t wasi_ra_net_dispose(wasi_ra_context context);

/* Frees a quote. The call was published under both names. */
WASI_RA_IMPORT(wasi_ra_dispose_quote)
int32_t wasi_ra_dispose_quote(wasi_ra_quote quote);
WASI_RA_IMPORT(wasi_ra_net_dispose_quote)
int32_t wasi_ra_net_dispose_quote(wasi_ra_quote quote);

#ifdef __cplusplus
}
#endif

#endif
