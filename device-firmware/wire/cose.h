/* COSE_Sign1 with ES256, a signed content type and a key id: the one shape of docs/protocol.md. */
#ifndef WATZ_WIRE_COSE_H
#define WATZ_WIRE_COSE_H

#include "wire/crypto.h"

#define WATZ_COSE_TAG 18U
#define WATZ_COSE_ALGORITHM 1
#define WATZ_COSE_CONTENT_TYPE 3
#define WATZ_COSE_KEY_ID 4
#define WATZ_COSE_ES256 (-7)
#define WATZ_COSE_KEY_ID_SIZE 8U
#define WATZ_COSE_PROTECTED_MAX 48U

#define WATZ_KEYS_MAX 4U

/* Trusted public keys, of WATZ_POINT_SIZE bytes each. */
struct watz_keys {
    const uint8_t *points[WATZ_KEYS_MAX];
    size_t count;
};

static inline bool watz_keys_contain(const struct watz_keys *keys, const uint8_t *point)
{
    for (size_t i = 0; i < keys->count; i++)
        if (memcmp(keys->points[i], point, WATZ_POINT_SIZE) == 0)
            return true;
    return false;
}

struct watz_signer {
    const uint8_t *point;
    watz_code (*sign)(void *context, const uint8_t digest[WATZ_DIGEST_SIZE],
                      uint8_t signature[WATZ_SIGNATURE_SIZE]);
    void *context;
};

/* cose_write.c, which needs no cryptography but watz_sha256(). */

watz_code watz_cose_key_id(const uint8_t point[WATZ_POINT_SIZE],
                           uint8_t key_id[WATZ_COSE_KEY_ID_SIZE]);

/* The hash of the Sig_structure. */
watz_code watz_cose_digest(struct watz_bytes protected_header, struct watz_bytes payload,
                           uint8_t digest[WATZ_DIGEST_SIZE]);

watz_code watz_cose_sign(const char *type, struct watz_bytes payload,
                         const struct watz_signer *signer, uint8_t *out, size_t capacity,
                         size_t *size);

/* cose_read.c */

/* Gives the payload of a document of this type that one of the keys signed. */
watz_code watz_cose_verify(struct watz_bytes document, const char *type,
                           const struct watz_keys *keys, struct watz_bytes *payload);

/* Gives the payload that a document claims. Nothing that needs trust may follow from it. */
watz_code watz_cose_peek(struct watz_bytes document, struct watz_bytes *untrusted_payload);

#endif
