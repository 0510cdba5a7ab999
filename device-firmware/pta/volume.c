#include "pta/volume.h"

#include <kernel/huk_subkey.h>
#include <string.h>

/* "WATV" and "WATK": uses of the hardware unique key that no TA can ask for. Never change them. */
#define VOLUME_USAGE ((enum huk_subkey_usage)0x57415456)
#define SEALING_USAGE ((enum huk_subkey_usage)0x5741544b)

/* Neither the release nor the firmware goes into it, so that a volume outlasts both. */
TEE_Result watz_volume_key(const struct watz_instance *instance, uint8_t key[WATZ_GCM_KEY_SIZE])
{
    const struct watz_bytes app = watz_identity_app(&instance->identity);
    struct watz_record record;
    const TEE_Result result = watz_record_read(instance->identity.app, &record);

    if (result != TEE_SUCCESS)
        return result;
    /* The floor may have risen since the seal. */
    if (instance->version < record.floors.version ||
        (record.lease.length && instance->meter.paid_until <= watz_clock_ns()))
        return TEE_ERROR_ACCESS_DENIED;
    return huk_subkey_derive(VOLUME_USAGE, app.data, app.size, key, WATZ_GCM_KEY_SIZE);
}

TEE_Result watz_sealing_key(const struct watz_instance *instance, uint8_t key[WATZ_GCM_KEY_SIZE])
{
    const size_t app_and_release = offsetof(struct watz_identity, release) + WATZ_DIGEST_SIZE;

    return huk_subkey_derive(SEALING_USAGE, &instance->identity, app_and_release, key,
                             WATZ_GCM_KEY_SIZE);
}

TEE_Result watz_volume_read(const struct watz_instance *instance, struct watz_pta_volume *volume)
{
    struct watz_record record;
    const TEE_Result result = watz_record_read(instance->identity.app, &record);

    if (result == TEE_SUCCESS)
        *volume = record.volume;
    return result;
}

TEE_Result watz_volume_write(const struct watz_instance *instance,
                             const struct watz_pta_volume *volume)
{
    struct watz_record record;
    const TEE_Result result = watz_record_read(instance->identity.app, &record);

    if (result != TEE_SUCCESS)
        return result;
    if (volume->generation < record.volume.generation)
        return TEE_ERROR_SECURITY;
    /* An emptied volume holds nothing that was leased. */
    if (volume->generation > record.volume.generation)
        record.lease = (struct watz_lease){0};
    record.volume = *volume;
    return watz_record_write(&record);
}
