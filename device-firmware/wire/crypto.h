/*
 * The cryptography that the formats need. Each environment supplies it: wire/mbedtls/ does on
 * Linux. A failure of the library itself is WATZ_FAILED or WATZ_OUT_OF_MEMORY.
 */
#ifndef WATZ_WIRE_CRYPTO_H
#define WATZ_WIRE_CRYPTO_H

#include "watz_codes.h"
#include "wire/bytes.h"

#define WATZ_DIGEST_SIZE 32U
#define WATZ_SCALAR_SIZE 32U
#define WATZ_POINT_SIZE 65U
#define WATZ_SIGNATURE_SIZE 64U
#define WATZ_GCM_KEY_SIZE 16U
#define WATZ_GCM_NONCE_SIZE 12U
#define WATZ_GCM_TAG_SIZE 16U

/* The hash of the parts, one after another. */
watz_code watz_sha256(const struct watz_bytes *parts, size_t count,
                      uint8_t digest[WATZ_DIGEST_SIZE]);

/* A key's name: the first `size` bytes of its point's hash, at most a whole digest. */
static inline watz_code watz_point_id(const uint8_t point[WATZ_POINT_SIZE], uint8_t *id,
                                      size_t size)
{
    uint8_t digest[WATZ_DIGEST_SIZE];
    watz_code code = watz_sha256(&WATZ_BYTES(point, WATZ_POINT_SIZE), 1, digest);

    if (code == WATZ_OK)
        memcpy(id, digest, size);
    return code;
}

watz_code watz_random(uint8_t *out, size_t size);

/* Zeroes memory in a way that the compiler cannot drop. */
void watz_wipe(void *data, size_t size);

/* The nonce of message `number` under a key: that number, big-endian. */
static inline void watz_counted_nonce(uint64_t number, uint8_t nonce[WATZ_GCM_NONCE_SIZE])
{
    for (size_t i = WATZ_GCM_NONCE_SIZE; i > 0; i--, number >>= 8)
        nonce[i - 1] = (uint8_t)number;
}

/* Writes the ciphertext, then the tag. `out` is `text.data` itself, or does not overlap it. */
watz_code watz_gcm_seal(const uint8_t key[WATZ_GCM_KEY_SIZE],
                        const uint8_t nonce[WATZ_GCM_NONCE_SIZE], struct watz_bytes text,
                        uint8_t *out);

/*
 * `sealed` ends with the tag, so it has at least WATZ_GCM_TAG_SIZE bytes. Writes the text to `out`,
 * which does not overlap it, as OP-TEE hashes a block after it has written its text. A wrong tag is
 * WATZ_MESSAGE_ALTERED. Any failure leaves the text's place in `out` zeroed.
 */
watz_code watz_gcm_open(const uint8_t key[WATZ_GCM_KEY_SIZE],
                        const uint8_t nonce[WATZ_GCM_NONCE_SIZE], struct watz_bytes sealed,
                        uint8_t *out);

watz_code watz_hkdf_sha256(struct watz_bytes secret, struct watz_bytes salt, struct watz_bytes info,
                           uint8_t *out, size_t size);

/* WATZ_BAD_POINT unless it is an uncompressed point on P-256. ECDH and verify check this too. */
watz_code watz_p256_check(const uint8_t point[WATZ_POINT_SIZE]);

watz_code watz_p256_generate(uint8_t scalar[WATZ_SCALAR_SIZE], uint8_t point[WATZ_POINT_SIZE]);

/* Writes the x coordinate of the shared point. */
watz_code watz_p256_ecdh(const uint8_t scalar[WATZ_SCALAR_SIZE],
                         const uint8_t peer[WATZ_POINT_SIZE], uint8_t shared[WATZ_SCALAR_SIZE]);

/* WATZ_BAD_SIGNATURE if it does not match. */
watz_code watz_p256_verify(const uint8_t point[WATZ_POINT_SIZE],
                           const uint8_t digest[WATZ_DIGEST_SIZE],
                           const uint8_t signature[WATZ_SIGNATURE_SIZE]);

#endif
