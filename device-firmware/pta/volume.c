#include "pta/volume.h"

#include <kernel/huk_subkey.h>
#include <string.h>

/* "WATV": a use of the hardware unique key that no TA can ask for. Stored volumes depend on it. */
#define KEY_USAGE ((enum huk_subkey_usage)0x57415456)

static bool has_volume(const struct watz_instance *instance)
{
    return instance->sealed && watz_is_name(watz_identity_app(&instance->identity));
}

/* Neither the release nor the firmware goes into it, so that a volume outlasts both. */
TEE_Result watz_volume_key(const struct watz_instance *instance, uint8_t key[WATZ_GCM_KEY_SIZE])
{
    const struct watz_bytes app = watz_identity_app(&instance->identity);

    if (!has_volume(instance))
        return TEE_ERROR_ACCESS_DENIED;
    return huk_subkey_derive(KEY_USAGE, app.data, app.size, key, WATZ_GCM_KEY_SIZE);
}

/* An app has one live instance, so nothing else can make its copy stale. */
static TEE_Result load_record(struct watz_instance *instance)
{
    const struct watz_bytes app = watz_identity_app(&instance->identity);
    struct watz_record *record = &instance->record;

    if (!has_volume(instance))
        return TEE_ERROR_ACCESS_DENIED;
    if (instance->has_record)
        return TEE_SUCCESS;

    *record = (struct watz_record){.format = WATZ_RECORD_FORMAT};
    memcpy(record->app, app.data, app.size);

    const TEE_Result result = watz_board_read_record(record);
    if (result != TEE_SUCCESS && result != TEE_ERROR_ITEM_NOT_FOUND)
        return result;
    if (record->format != WATZ_RECORD_FORMAT)
        return TEE_ERROR_BAD_FORMAT;
    instance->has_record = true;
    return TEE_SUCCESS;
}

TEE_Result watz_volume_read(struct watz_instance *instance, struct watz_pta_volume *volume)
{
    const TEE_Result result = load_record(instance);

    if (result == TEE_SUCCESS)
        *volume = instance->record.volume;
    return result;
}

TEE_Result watz_volume_write(struct watz_instance *instance, const struct watz_pta_volume *volume)
{
    TEE_Result result = load_record(instance);

    if (result != TEE_SUCCESS)
        return result;
    if (volume->generation < instance->record.volume.generation)
        return TEE_ERROR_SECURITY;
    instance->record.volume = *volume;
    result = watz_board_write_record(&instance->record);
    instance->has_record = result == TEE_SUCCESS;
    return result;
}
