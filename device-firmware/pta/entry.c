/* The PTA's boundary: checks the caller and the parameters, copies them once, and acts. */
#include <kernel/pseudo_ta.h>
#include <kernel/user_access.h>
#include <kernel/user_ta.h>
#include <string_ext.h>

#include "pta/address_space.h"
#include "pta/attestation_key.h"
#include "pta/platform.h"
#include "pta/volume.h"
#include "wire/ta_commands.h"

static uint64_t get_number(const TEE_Param *param)
{
    return reg_pair_to_64(param->value.a, param->value.b);
}

static void set_number(TEE_Param *param, uint64_t number)
{
    reg_pair_from_64(number, &param->value.a, &param->value.b);
}

static TEE_Result set_memory(TEE_Param *param, const void *data, size_t size)
{
    const size_t capacity = param->memref.size;

    param->memref.size = size;
    return capacity < size ? TEE_ERROR_SHORT_BUFFER
                           : copy_to_user(param->memref.buffer, data, size);
}

static TEE_Result get_keys(struct watz_instance *instance __unused, TEE_Param *params)
{
    struct watz_pta_keys keys;

    memcpy(keys.attestation, watz_attestation_key()->point, sizeof(keys.attestation));
    memcpy(keys.fleet_root, watz_fleet_root, sizeof(keys.fleet_root));
    return set_memory(&params[0], &keys, sizeof(keys));
}

static TEE_Result map(struct watz_instance *instance, TEE_Param *params)
{
    vaddr_t address = 0;
    const TEE_Result result = watz_space_map(instance, get_number(&params[0]), &address);

    set_number(&params[0], address);
    return result;
}

static TEE_Result unmap(struct watz_instance *instance, TEE_Param *params)
{
    return watz_space_unmap(instance, get_number(&params[0]));
}

static TEE_Result reserve_memory(struct watz_instance *instance, TEE_Param *params)
{
    vaddr_t base = 0;
    const TEE_Result result = watz_space_reserve_memory(instance, get_number(&params[0]), &base);

    set_number(&params[0], base);
    return result;
}

static TEE_Result grow_memory(struct watz_instance *instance, TEE_Param *params)
{
    return watz_space_grow_memory(instance, get_number(&params[0]));
}

static TEE_Result seal(struct watz_instance *instance, TEE_Param *params)
{
    struct watz_pta_seal request;

    if (params[0].memref.size != sizeof(request))
        return TEE_ERROR_BAD_PARAMETERS;

    const TEE_Result result = copy_from_user(&request, params[0].memref.buffer, sizeof(request));
    return result == TEE_SUCCESS ? watz_instance_seal(instance, &request) : result;
}

static TEE_Result get_evidence(struct watz_instance *instance, TEE_Param *params)
{
    const uint32_t kind = params[0].value.a;
    uint8_t anchor[WATZ_ANCHOR_MAX];
    const size_t anchor_size = params[1].memref.size;
    uint8_t *out = bb_alloc(WATZ_EVIDENCE_MAX);
    size_t size = 0;

    if (instance->sealed == (kind == WATZ_EVIDENCE_PLATFORM))
        return TEE_ERROR_ACCESS_DENIED;
    if (anchor_size > sizeof(anchor) ||
        copy_from_user(anchor, params[1].memref.buffer, anchor_size) != TEE_SUCCESS)
        return TEE_ERROR_BAD_PARAMETERS;
    if (!out)
        return TEE_ERROR_OUT_OF_MEMORY;

    const struct watz_evidence evidence = {
        .kind = (enum watz_evidence_kind)kind,
        .anchor = {anchor, anchor_size},
        .platform = watz_platform(),
        .identity = instance->sealed ? &instance->identity : NULL,
    };
    const watz_code code =
        watz_evidence_write(&evidence, watz_attestation_key(), out, WATZ_EVIDENCE_MAX, &size);
    if (code != WATZ_OK)
        return code == WATZ_BAD_ARGUMENT ? TEE_ERROR_BAD_PARAMETERS : TEE_ERROR_GENERIC;
    return set_memory(&params[2], out, size);
}

static TEE_Result get_volume_key(struct watz_instance *instance, TEE_Param *params)
{
    uint8_t key[WATZ_GCM_KEY_SIZE];
    TEE_Result result = watz_volume_key(instance, key);

    if (result == TEE_SUCCESS)
        result = set_memory(&params[0], key, sizeof(key));
    memzero_explicit(key, sizeof(key));
    return result;
}

static TEE_Result read_volume(struct watz_instance *instance, TEE_Param *params)
{
    struct watz_pta_volume volume;
    const TEE_Result result = watz_volume_read(instance, &volume);

    return result == TEE_SUCCESS ? set_memory(&params[0], &volume, sizeof(volume)) : result;
}

static TEE_Result write_volume(struct watz_instance *instance, TEE_Param *params)
{
    struct watz_pta_volume volume;

    if (params[0].memref.size != sizeof(volume))
        return TEE_ERROR_BAD_PARAMETERS;

    const TEE_Result result = copy_from_user(&volume, params[0].memref.buffer, sizeof(volume));
    return result == TEE_SUCCESS ? watz_volume_write(instance, &volume) : result;
}

#define TYPES(first, second, third)                                                                \
    TEE_PARAM_TYPES(TEE_PARAM_TYPE_##first, TEE_PARAM_TYPE_##second, TEE_PARAM_TYPE_##third,       \
                    TEE_PARAM_TYPE_NONE)

static const struct {
    TEE_Result (*handle)(struct watz_instance *instance, TEE_Param *params);
    uint32_t types;
} commands[] = {
    [WATZ_PTA_KEYS] = {get_keys, TYPES(MEMREF_OUTPUT, NONE, NONE)},
    [WATZ_PTA_MAP] = {map, TYPES(VALUE_INOUT, NONE, NONE)},
    [WATZ_PTA_UNMAP] = {unmap, TYPES(VALUE_INPUT, NONE, NONE)},
    [WATZ_PTA_RESERVE_MEMORY] = {reserve_memory, TYPES(VALUE_INOUT, NONE, NONE)},
    [WATZ_PTA_GROW_MEMORY] = {grow_memory, TYPES(VALUE_INPUT, NONE, NONE)},
    [WATZ_PTA_SEAL] = {seal, TYPES(MEMREF_INPUT, NONE, NONE)},
    [WATZ_PTA_EVIDENCE] = {get_evidence, TYPES(VALUE_INPUT, MEMREF_INPUT, MEMREF_OUTPUT)},
    [WATZ_PTA_VOLUME_KEY] = {get_volume_key, TYPES(MEMREF_OUTPUT, NONE, NONE)},
    [WATZ_PTA_READ_VOLUME] = {read_volume, TYPES(MEMREF_OUTPUT, NONE, NONE)},
    [WATZ_PTA_WRITE_VOLUME] = {write_volume, TYPES(MEMREF_INPUT, NONE, NONE)},
};

static TEE_Result invoke_command(void *instance, uint32_t command, uint32_t types,
                                 TEE_Param params[TEE_NUM_PARAMS])
{
    if (command >= ARRAY_SIZE(commands))
        return TEE_ERROR_NOT_SUPPORTED;
    if (types != commands[command].types)
        return TEE_ERROR_BAD_PARAMETERS;
    return commands[command].handle(instance, params);
}

/* Only the context that opened a session can use it, so this is the one check of the caller. */
static TEE_Result open_session(uint32_t types __unused, TEE_Param params[TEE_NUM_PARAMS] __unused,
                               void **instance)
{
    const TEE_UUID watz_ta = WATZ_TA_UUID;
    const struct ts_session *caller = ts_get_calling_session();

    if (!caller || !is_user_ta_ctx(caller->ctx) ||
        memcmp(&caller->ctx->uuid, &watz_ta, sizeof(watz_ta)) != 0)
        return TEE_ERROR_ACCESS_DENIED;

    *instance = watz_instance_of(to_user_mode_ctx(caller->ctx));
    return *instance ? TEE_SUCCESS : TEE_ERROR_OUT_OF_MEMORY;
}

pseudo_ta_register(.uuid = WATZ_PTA_UUID, .name = "watz.attestation",
                   .flags = PTA_DEFAULT_FLAGS | TA_FLAG_CONCURRENT,
                   .open_session_entry_point = open_session,
                   .invoke_command_entry_point = invoke_command);
