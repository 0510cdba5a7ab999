/* SHA-256, AES-GCM and random numbers on Linux. */
#include "wire/crypto.h"

#include <errno.h>
#include <mbedtls/gcm.h>
#include <mbedtls/platform_util.h>
#include <mbedtls/sha256.h>
#include <sys/random.h>

watz_code watz_sha256(const struct watz_bytes *parts, size_t count,
                      uint8_t digest[WATZ_DIGEST_SIZE])
{
    mbedtls_sha256_context hash;

    mbedtls_sha256_init(&hash);

    int error = mbedtls_sha256_starts(&hash, 0);
    for (size_t i = 0; i < count && !error; i++)
        error = mbedtls_sha256_update(&hash, parts[i].data, parts[i].size);
    if (!error)
        error = mbedtls_sha256_finish(&hash, digest);
    mbedtls_sha256_free(&hash);
    return error ? WATZ_FAILED : WATZ_OK;
}

watz_code watz_random(uint8_t *out, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = getrandom(out + done, size - done, 0);

        if (got >= 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return WATZ_FAILED;
    }
    return WATZ_OK;
}

void watz_wipe(void *data, size_t size)
{
    mbedtls_platform_zeroize(data, size);
}

static int begin_gcm(mbedtls_gcm_context *gcm, const uint8_t key[WATZ_GCM_KEY_SIZE])
{
    mbedtls_gcm_init(gcm);
    return mbedtls_gcm_setkey(gcm, MBEDTLS_CIPHER_ID_AES, key, 8 * WATZ_GCM_KEY_SIZE);
}

watz_code watz_gcm_seal(const uint8_t key[WATZ_GCM_KEY_SIZE],
                        const uint8_t nonce[WATZ_GCM_NONCE_SIZE], struct watz_bytes text,
                        uint8_t *out)
{
    mbedtls_gcm_context gcm;
    int error = begin_gcm(&gcm, key);

    if (!error)
        error = mbedtls_gcm_crypt_and_tag(&gcm, MBEDTLS_GCM_ENCRYPT, text.size, nonce,
                                          WATZ_GCM_NONCE_SIZE, NULL, 0, text.data, out,
                                          WATZ_GCM_TAG_SIZE, out + text.size);
    mbedtls_gcm_free(&gcm);
    if (error)
        watz_wipe(out, text.size + WATZ_GCM_TAG_SIZE);
    return error ? WATZ_FAILED : WATZ_OK;
}

watz_code watz_gcm_open(const uint8_t key[WATZ_GCM_KEY_SIZE],
                        const uint8_t nonce[WATZ_GCM_NONCE_SIZE], struct watz_bytes sealed,
                        uint8_t *out)
{
    mbedtls_gcm_context gcm;

    if (sealed.size < WATZ_GCM_TAG_SIZE)
        return WATZ_MESSAGE_ALTERED;

    size_t size = sealed.size - WATZ_GCM_TAG_SIZE;
    int error = begin_gcm(&gcm, key);
    if (!error)
        error = mbedtls_gcm_auth_decrypt(&gcm, size, nonce, WATZ_GCM_NONCE_SIZE, NULL, 0,
                                         sealed.data + size, WATZ_GCM_TAG_SIZE, sealed.data, out);
    mbedtls_gcm_free(&gcm);
    if (!error)
        return WATZ_OK;
    watz_wipe(out, size);
    return error == MBEDTLS_ERR_GCM_AUTH_FAILED ? WATZ_MESSAGE_ALTERED : WATZ_FAILED;
}
