/* P-256 in OP-TEE's core. A TA's own mbedTLS has only 32-bit arithmetic, and so only checks points.
 */
#include <mbedtls/ecp.h>
#include <util.h>

#include "ta/tee_crypto.h"

#define KEY_BITS 256U
#define UNCOMPRESSED 0x04

#define CURVE ((TEE_Attribute){TEE_ATTR_ECC_CURVE, .content.value = {TEE_ECC_CURVE_NIST_P256, 0}})
#define X_OF(point) WATZ_TEE_BYTES(TEE_ATTR_ECC_PUBLIC_VALUE_X, (point) + 1, WATZ_SCALAR_SIZE)
#define Y_OF(point)                                                                                \
    WATZ_TEE_BYTES(TEE_ATTR_ECC_PUBLIC_VALUE_Y, (point) + 1 + WATZ_SCALAR_SIZE, WATZ_SCALAR_SIZE)

/* The TEE API panics on a point that is not on the curve, so every use comes here first. */
watz_code watz_p256_check(const uint8_t point[WATZ_POINT_SIZE])
{
    mbedtls_ecp_group curve;
    mbedtls_ecp_point parsed;

    mbedtls_ecp_group_init(&curve);
    mbedtls_ecp_point_init(&parsed);

    const bool valid = point[0] == UNCOMPRESSED &&
                       !mbedtls_ecp_group_load(&curve, MBEDTLS_ECP_DP_SECP256R1) &&
                       !mbedtls_ecp_point_read_binary(&curve, &parsed, point, WATZ_POINT_SIZE) &&
                       !mbedtls_ecp_check_pubkey(&curve, &parsed);

    mbedtls_ecp_point_free(&parsed);
    mbedtls_ecp_group_free(&curve);
    return valid ? WATZ_OK : WATZ_BAD_POINT;
}

/* The TEE API leaves out leading zeros. */
static bool read_number(TEE_ObjectHandle key, uint32_t attribute, uint8_t out[WATZ_SCALAR_SIZE])
{
    size_t size = WATZ_SCALAR_SIZE;

    if (TEE_GetObjectBufferAttribute(key, attribute, out, &size) != TEE_SUCCESS)
        return false;
    memmove(out + WATZ_SCALAR_SIZE - size, out, size);
    memset(out, 0, WATZ_SCALAR_SIZE - size);
    return true;
}

watz_code watz_p256_generate(uint8_t scalar[WATZ_SCALAR_SIZE], uint8_t point[WATZ_POINT_SIZE])
{
    TEE_ObjectHandle key = TEE_HANDLE_NULL;

    if (TEE_AllocateTransientObject(TEE_TYPE_ECDH_KEYPAIR, KEY_BITS, &key) != TEE_SUCCESS)
        return WATZ_OUT_OF_MEMORY;
    point[0] = UNCOMPRESSED;

    const bool done = TEE_GenerateKey(key, KEY_BITS, &CURVE, 1) == TEE_SUCCESS &&
                      read_number(key, TEE_ATTR_ECC_PRIVATE_VALUE, scalar) &&
                      read_number(key, TEE_ATTR_ECC_PUBLIC_VALUE_X, point + 1) &&
                      read_number(key, TEE_ATTR_ECC_PUBLIC_VALUE_Y, point + 1 + WATZ_SCALAR_SIZE);
    TEE_FreeTransientObject(key);
    return done ? WATZ_OK : WATZ_FAILED;
}

watz_code watz_p256_ecdh(const uint8_t scalar[WATZ_SCALAR_SIZE],
                         const uint8_t peer[WATZ_POINT_SIZE], uint8_t shared[WATZ_SCALAR_SIZE])
{
    /* A key object must have a public half, which ECDH never reads; the peer's fills the place. */
    const TEE_Attribute attributes[] = {
        X_OF(peer),
        Y_OF(peer),
        CURVE,
        WATZ_TEE_BYTES(TEE_ATTR_ECC_PRIVATE_VALUE, scalar, WATZ_SCALAR_SIZE),
    };
    const struct watz_tee_key key = {TEE_TYPE_ECDH_KEYPAIR, KEY_BITS, attributes,
                                     ARRAY_SIZE(attributes)};
    const watz_code code = watz_p256_check(peer);

    if (code != WATZ_OK)
        return code;
    return watz_tee_derive(
        watz_tee_operation(TEE_ALG_ECDH_DERIVE_SHARED_SECRET, TEE_MODE_DERIVE, key), attributes, 2,
        shared, WATZ_SCALAR_SIZE);
}

watz_code watz_p256_verify(const uint8_t point[WATZ_POINT_SIZE],
                           const uint8_t digest[WATZ_DIGEST_SIZE],
                           const uint8_t signature[WATZ_SIGNATURE_SIZE])
{
    const TEE_Attribute attributes[] = {X_OF(point), Y_OF(point), CURVE};
    const struct watz_tee_key key = {TEE_TYPE_ECDSA_PUBLIC_KEY, KEY_BITS, attributes,
                                     ARRAY_SIZE(attributes)};
    const watz_code code = watz_p256_check(point);

    if (code != WATZ_OK)
        return code;

    TEE_OperationHandle ecdsa = watz_tee_operation(TEE_ALG_ECDSA_SHA256, TEE_MODE_VERIFY, key);
    if (ecdsa == TEE_HANDLE_NULL)
        return WATZ_OUT_OF_MEMORY;

    const TEE_Result result = TEE_AsymmetricVerifyDigest(ecdsa, NULL, 0, digest, WATZ_DIGEST_SIZE,
                                                         signature, WATZ_SIGNATURE_SIZE);
    TEE_FreeOperation(ecdsa);
    return result == TEE_SUCCESS ? WATZ_OK : WATZ_BAD_SIGNATURE;
}
