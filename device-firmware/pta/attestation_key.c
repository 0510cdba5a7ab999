#include "pta/attestation_key.h"

#include <crypto/crypto.h>
#include <initcall.h>
#include <kernel/huk_subkey.h>
#include <kernel/panic.h>
#include <mbedtls/ecdsa.h>
#include <string_ext.h>

/* "WATZ": a use of the hardware unique key that no TA can ask for. Device ids depend on it. */
#define KEY_USAGE ((enum huk_subkey_usage)0x5741545a)

static mbedtls_mpi private_key;
static uint8_t public_key[WATZ_POINT_SIZE];

static int random_bytes(void *context __unused, unsigned char *out, size_t size)
{
    return crypto_rng_read(out, size) == TEE_SUCCESS ? 0 : MBEDTLS_ERR_ECP_RANDOM_FAILED;
}

static watz_code sign(void *context __unused, const uint8_t digest[WATZ_DIGEST_SIZE],
                      uint8_t signature[WATZ_SIGNATURE_SIZE])
{
    mbedtls_ecp_group curve;
    mbedtls_mpi r, s;

    mbedtls_ecp_group_init(&curve);
    mbedtls_mpi_init(&r);
    mbedtls_mpi_init(&s);

    const bool failed =
        mbedtls_ecp_group_load(&curve, MBEDTLS_ECP_DP_SECP256R1) ||
        mbedtls_ecdsa_sign(&curve, &r, &s, &private_key, digest, WATZ_DIGEST_SIZE, random_bytes,
                           NULL) ||
        mbedtls_mpi_write_binary(&r, signature, WATZ_SCALAR_SIZE) ||
        mbedtls_mpi_write_binary(&s, signature + WATZ_SCALAR_SIZE, WATZ_SCALAR_SIZE);

    mbedtls_mpi_free(&s);
    mbedtls_mpi_free(&r);
    mbedtls_ecp_group_free(&curve);
    return failed ? WATZ_FAILED : WATZ_OK;
}

/* One candidate in 2^32 is out of range; then the next is taken. */
static bool derive_private_key(const mbedtls_ecp_group *curve)
{
    uint8_t candidate[WATZ_SCALAR_SIZE];
    bool found = false;

    for (uint8_t attempt = 0; attempt < 4 && !found; attempt++) {
        if (huk_subkey_derive(KEY_USAGE, &attempt, sizeof(attempt), candidate, sizeof(candidate)) ||
            mbedtls_mpi_read_binary(&private_key, candidate, sizeof(candidate)))
            break;
        found = mbedtls_ecp_check_privkey(curve, &private_key) == 0;
    }
    memzero_explicit(candidate, sizeof(candidate));
    return found;
}

static TEE_Result derive_key_pair(void)
{
    mbedtls_ecp_group curve;
    mbedtls_ecp_point point;
    size_t size = 0;

    mbedtls_mpi_init(&private_key);
    mbedtls_ecp_group_init(&curve);
    mbedtls_ecp_point_init(&point);
    if (mbedtls_ecp_group_load(&curve, MBEDTLS_ECP_DP_SECP256R1) || !derive_private_key(&curve) ||
        mbedtls_ecp_mul(&curve, &point, &private_key, &curve.G, random_bytes, NULL) ||
        mbedtls_ecp_point_write_binary(&curve, &point, MBEDTLS_ECP_PF_UNCOMPRESSED, &size,
                                       public_key, sizeof(public_key)))
        panic("cannot derive the attestation key");
    mbedtls_ecp_point_free(&point);
    mbedtls_ecp_group_free(&curve);
    return TEE_SUCCESS;
}

driver_init_late(derive_key_pair);

const struct watz_signer *watz_attestation_key(void)
{
    static const struct watz_signer signer = {.point = public_key, .sign = sign};

    return &signer;
}
