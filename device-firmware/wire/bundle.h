/* An app's compiled code, under a header that a release key signed. */
#ifndef WATZ_WIRE_BUNDLE_H
#define WATZ_WIRE_BUNDLE_H

#include "wire/cose.h"
#include "wire/manifest.h"

#define WATZ_BUNDLE_MAX (256U << 20)
#define WATZ_BUNDLE_HEADER_MAX 8192U
#define WATZ_TARGET_MAX 63U
#define WATZ_BOARD_TARGET "aarch64-wamr2.4.3-1"

struct watz_bundle {
    struct watz_bytes target;
    struct watz_manifest manifest;
    uint8_t release[WATZ_DIGEST_SIZE];
    const uint8_t *wasm_hash;
    const uint8_t *aot_hash;
    struct watz_bytes aot; /* at any alignment; if confidential, a nonce and then the sealed code */
};

/* Checks the signature, the target and the code's hash. Gives views into `file`. */
watz_code watz_bundle_verify(struct watz_bytes file, const struct watz_keys *release_keys,
                             const char *target, struct watz_bundle *bundle);

/*
 * What a header claims, for Linux to explain a refusal and to supervise by. The start of the file
 * is enough, if the header is in it. Gives no `aot`.
 */
watz_code watz_bundle_peek(struct watz_bytes file, struct watz_bundle *untrusted);

#endif
