/* The block cipher of port_storage.h, on Linux. record.c has the rest. */
#include "runtime/port_storage.h"

#include <mbedtls/gcm.h>

static mbedtls_gcm_context gcm;

watz_code watz_port_set_block_key(const uint8_t key[WATZ_GCM_KEY_SIZE])
{
    mbedtls_gcm_init(&gcm);
    return mbedtls_gcm_setkey(&gcm, MBEDTLS_CIPHER_ID_AES, key, 8 * WATZ_GCM_KEY_SIZE) == 0
               ? WATZ_OK
               : WATZ_FAILED;
}

bool watz_port_seal_block(struct volume_ref *ref, const uint8_t *plain, uint8_t *sealed)
{
    return mbedtls_gcm_crypt_and_tag(&gcm, MBEDTLS_GCM_ENCRYPT, VOLUME_BLOCK_SIZE, ref->nonce,
                                     sizeof(ref->nonce), NULL, 0, plain, sealed, sizeof(ref->tag),
                                     ref->tag) == 0;
}

bool watz_port_open_block(const struct volume_ref *ref, const uint8_t *sealed, uint8_t *plain)
{
    return mbedtls_gcm_auth_decrypt(&gcm, VOLUME_BLOCK_SIZE, ref->nonce, sizeof(ref->nonce), NULL,
                                    0, ref->tag, sizeof(ref->tag), sealed, plain) == 0;
}
