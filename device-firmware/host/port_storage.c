/* port_storage.h on Linux. The key and the record are the file APP.record in the device's folder.
 */
#include "runtime/port_storage.h"

#include "host/device.h"

#include <fcntl.h>
#include <mbedtls/gcm.h>
#include <stdio.h>
#include <unistd.h>

/* Within one sector, so a power cut leaves the old one or the new one. */
static struct {
    uint8_t key[WATZ_GCM_KEY_SIZE];
    struct watz_volume_record record;
} kept;

static int file = -1;
static bool is_new;
static mbedtls_gcm_context gcm;

static bool load(void)
{
    const struct watz_identity *identity = watz_host_identity();
    char name[sizeof(identity->app) + sizeof(".record")];

    if (file >= 0)
        return true;
    if (!identity || !watz_is_name(watz_identity_app(identity)))
        return false;
    snprintf(name, sizeof(name), "%s.record", identity->app);
    if ((file = openat(watz_host_device()->folder, name, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0)
        return false;

    const ssize_t size = pread(file, &kept, sizeof(kept), 0);
    is_new = size == 0;
    if (is_new ? watz_random(kept.key, sizeof(kept.key)) == WATZ_OK : size == sizeof(kept))
        return true;
    close(file);
    file = -1;
    return false;
}

watz_code watz_port_volume_key(uint8_t key[WATZ_GCM_KEY_SIZE])
{
    if (!load())
        return WATZ_FAILED;
    memcpy(key, kept.key, sizeof(kept.key));
    return WATZ_OK;
}

watz_code watz_port_read_record(struct watz_volume_record *record)
{
    if (!load())
        return WATZ_FAILED;
    *record = kept.record;
    return WATZ_OK;
}

watz_code watz_port_write_record(const struct watz_volume_record *record)
{
    if (!load() || record->generation < kept.record.generation)
        return WATZ_FAILED;
    kept.record = *record;
    if (pwrite(file, &kept, sizeof(kept), 0) != sizeof(kept) || fdatasync(file) != 0 ||
        (is_new && fsync(watz_host_device()->folder) != 0))
        return WATZ_FAILED;
    is_new = false;
    return WATZ_OK;
}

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
