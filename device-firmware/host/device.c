/* What the attestation PTA does on a board: keys, the sealed identity and evidence. */
#include "host/device.h"

#include "runtime/port.h"

#include <fcntl.h>
#include <mbedtls/ecdsa.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static struct watz_host_device device;
static struct watz_identity sealed;

static int draw(void *unused, unsigned char *out, size_t size)
{
    (void)unused;
    return watz_random(out, size) == WATZ_OK ? 0 : MBEDTLS_ERR_ECP_RANDOM_FAILED;
}

static bool read_exactly(const char *name, uint8_t *out, size_t size)
{
    const int fd = openat(device.folder, name, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return false;

    const bool done = read(fd, out, size) == (ssize_t)size;
    close(fd);
    return done;
}

static int load_key(mbedtls_ecp_keypair *key)
{
    mbedtls_ecp_keypair_init(key);
    return mbedtls_ecp_read_key(MBEDTLS_ECP_DP_SECP256R1, key, device.secret, WATZ_SCALAR_SIZE);
}

static bool derive_point(void)
{
    mbedtls_ecp_keypair key;
    size_t size;
    const bool failed = load_key(&key) || mbedtls_ecp_keypair_calc_public(&key, draw, NULL) ||
                        mbedtls_ecp_write_public_key(&key, MBEDTLS_ECP_PF_UNCOMPRESSED, &size,
                                                     device.point, WATZ_POINT_SIZE);

    mbedtls_ecp_keypair_free(&key);
    return !failed;
}

const struct watz_host_device *watz_host_device(void)
{
    static bool is_read;
    const char *path = getenv("WATZ_HOST_DEVICE");

    if (!is_read && path && (device.folder = open(path, O_DIRECTORY | O_CLOEXEC)) >= 0)
        is_read = read_exactly("fleet-root", device.fleet_root, WATZ_POINT_SIZE) &&
                  read_exactly("device.key", device.secret, WATZ_SCALAR_SIZE) && derive_point();
    return is_read ? &device : NULL;
}

watz_code watz_host_set_identity(const struct watz_identity *identity)
{
    char name[sizeof(identity->app) + sizeof(".lock")];

    snprintf(name, sizeof(name), "%s.lock", identity->app);

    /* It stays open, and so locked, until the process ends. */
    const int lock = openat(device.folder, name, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0)
        return WATZ_FAILED;
    if (flock(lock, LOCK_EX | LOCK_NB) < 0) {
        close(lock);
        return WATZ_ALREADY_RUNNING;
    }
    sealed = *identity;
    return WATZ_OK;
}

const struct watz_identity *watz_host_identity(void)
{
    return sealed.app[0] ? &sealed : NULL;
}

watz_code watz_port_keys(uint8_t attestation[WATZ_POINT_SIZE], uint8_t fleet_root[WATZ_POINT_SIZE])
{
    if (!watz_host_device())
        return WATZ_TEE_UNAVAILABLE;
    memcpy(attestation, device.point, WATZ_POINT_SIZE);
    memcpy(fleet_root, device.fleet_root, WATZ_POINT_SIZE);
    return WATZ_OK;
}

static watz_code sign(void *unused, const uint8_t digest[WATZ_DIGEST_SIZE],
                      uint8_t signature[WATZ_SIGNATURE_SIZE])
{
    mbedtls_ecp_group curve;
    mbedtls_mpi key, r, s;

    (void)unused;
    mbedtls_ecp_group_init(&curve);
    mbedtls_mpi_init(&key);
    mbedtls_mpi_init(&r);
    mbedtls_mpi_init(&s);

    const bool failed =
        mbedtls_ecp_group_load(&curve, MBEDTLS_ECP_DP_SECP256R1) ||
        mbedtls_mpi_read_binary(&key, device.secret, WATZ_SCALAR_SIZE) ||
        mbedtls_ecdsa_sign(&curve, &r, &s, &key, digest, WATZ_DIGEST_SIZE, draw, NULL) ||
        mbedtls_mpi_write_binary(&r, signature, WATZ_SCALAR_SIZE) ||
        mbedtls_mpi_write_binary(&s, signature + WATZ_SCALAR_SIZE, WATZ_SCALAR_SIZE);

    mbedtls_mpi_free(&s);
    mbedtls_mpi_free(&r);
    mbedtls_mpi_free(&key);
    mbedtls_ecp_group_free(&curve);
    return failed ? WATZ_FAILED : WATZ_OK;
}

watz_code watz_port_evidence(enum watz_evidence_kind kind, struct watz_bytes anchor,
                             uint8_t evidence[WATZ_EVIDENCE_MAX], size_t *size)
{
    /* No secure boot, no protected memory and no measurements: no fleet takes it for a board. */
    static const struct watz_platform platform = {.board = "host", .emulated = true};
    const struct watz_signer signer = {.point = device.point, .sign = sign};
    const struct watz_evidence claims = {kind, anchor, &platform, watz_host_identity(), 0};

    if (!watz_host_device())
        return WATZ_TEE_UNAVAILABLE;
    return watz_evidence_write(&claims, &signer, evidence, WATZ_EVIDENCE_MAX, size);
}
