/* P-256 and HKDF on mbedTLS 3.6, for Linux and the TA. Needs MBEDTLS_HKDF_C. */
#include "wire/crypto.h"

#include <mbedtls/ecdh.h>
#include <mbedtls/ecdsa.h>
#include <mbedtls/hkdf.h>

/* All that one operation allocates. Freeing an mbedTLS number wipes it. */
struct workspace {
    mbedtls_ecp_group group;
    mbedtls_ecp_point point;
    mbedtls_mpi first;
    mbedtls_mpi second;
};

static int begin(struct workspace *work)
{
    mbedtls_ecp_group_init(&work->group);
    mbedtls_ecp_point_init(&work->point);
    mbedtls_mpi_init(&work->first);
    mbedtls_mpi_init(&work->second);
    return mbedtls_ecp_group_load(&work->group, MBEDTLS_ECP_DP_SECP256R1);
}

static watz_code finish(struct workspace *work, int error)
{
    mbedtls_mpi_free(&work->second);
    mbedtls_mpi_free(&work->first);
    mbedtls_ecp_point_free(&work->point);
    mbedtls_ecp_group_free(&work->group);
    switch (error) {
    case 0:
        return WATZ_OK;
    case MBEDTLS_ERR_ECP_INVALID_KEY:
        return WATZ_BAD_POINT;
    case MBEDTLS_ERR_ECP_VERIFY_FAILED:
        return WATZ_BAD_SIGNATURE;
    case MBEDTLS_ERR_ECP_ALLOC_FAILED:
    case MBEDTLS_ERR_MPI_ALLOC_FAILED:
        return WATZ_OUT_OF_MEMORY;
    default:
        return WATZ_FAILED;
    }
}

static int begin_with_point(struct workspace *work, const uint8_t point[WATZ_POINT_SIZE])
{
    int error = begin(work);

    if (!error && point[0] != 0x04)
        error = MBEDTLS_ERR_ECP_INVALID_KEY;
    if (!error)
        error = mbedtls_ecp_point_read_binary(&work->group, &work->point, point, WATZ_POINT_SIZE);
    return error ? error : mbedtls_ecp_check_pubkey(&work->group, &work->point);
}

static int draw(void *unused, unsigned char *out, size_t size)
{
    (void)unused;
    return watz_random(out, size) == WATZ_OK ? 0 : MBEDTLS_ERR_ECP_RANDOM_FAILED;
}

watz_code watz_p256_check(const uint8_t point[WATZ_POINT_SIZE])
{
    struct workspace work;

    return finish(&work, begin_with_point(&work, point));
}

watz_code watz_p256_generate(uint8_t scalar[WATZ_SCALAR_SIZE], uint8_t point[WATZ_POINT_SIZE])
{
    struct workspace work;
    size_t size;
    int error = begin(&work);

    if (!error)
        error = mbedtls_ecp_gen_keypair(&work.group, &work.first, &work.point, draw, NULL);
    if (!error)
        error = mbedtls_ecp_point_write_binary(
            &work.group, &work.point, MBEDTLS_ECP_PF_UNCOMPRESSED, &size, point, WATZ_POINT_SIZE);
    if (!error)
        error = mbedtls_mpi_write_binary(&work.first, scalar, WATZ_SCALAR_SIZE);
    return finish(&work, error);
}

watz_code watz_p256_ecdh(const uint8_t scalar[WATZ_SCALAR_SIZE],
                         const uint8_t peer[WATZ_POINT_SIZE], uint8_t shared[WATZ_SCALAR_SIZE])
{
    struct workspace work;
    int error = begin_with_point(&work, peer);

    if (!error)
        error = mbedtls_mpi_read_binary(&work.first, scalar, WATZ_SCALAR_SIZE);
    if (!error)
        error = mbedtls_ecdh_compute_shared(&work.group, &work.second, &work.point, &work.first,
                                            draw, NULL);
    if (!error)
        error = mbedtls_mpi_write_binary(&work.second, shared, WATZ_SCALAR_SIZE);
    return finish(&work, error);
}

watz_code watz_p256_verify(const uint8_t point[WATZ_POINT_SIZE],
                           const uint8_t digest[WATZ_DIGEST_SIZE],
                           const uint8_t signature[WATZ_SIGNATURE_SIZE])
{
    struct workspace work;
    int error = begin_with_point(&work, point);

    if (!error)
        error = mbedtls_mpi_read_binary(&work.first, signature, WATZ_SCALAR_SIZE);
    if (!error)
        error =
            mbedtls_mpi_read_binary(&work.second, signature + WATZ_SCALAR_SIZE, WATZ_SCALAR_SIZE);
    if (!error)
        error = mbedtls_ecdsa_verify(&work.group, digest, WATZ_DIGEST_SIZE, &work.point,
                                     &work.first, &work.second);
    return finish(&work, error);
}

watz_code watz_hkdf_sha256(struct watz_bytes secret, struct watz_bytes salt, struct watz_bytes info,
                           uint8_t *out, size_t size)
{
    int error = mbedtls_hkdf(mbedtls_md_info_from_type(MBEDTLS_MD_SHA256), salt.data, salt.size,
                             secret.data, secret.size, info.data, info.size, out, size);

    return error ? WATZ_FAILED : WATZ_OK;
}
