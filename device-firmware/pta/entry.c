/* The PTA's boundary: checks the caller and the parameters, copies them once, and acts. */
#include <kernel/pseudo_ta.h>
#include <kernel/user_access.h>
#include <kernel/user_ta.h>
#include <mm/core_mmu.h>
#include <string_ext.h>

#include "pta/address_space.h"
#include "pta/attestation_key.h"
#include "pta/floors.h"
#include "pta/lease.h"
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

static TEE_Result get_memory(const TEE_Param *param, void *data, size_t size)
{
    return param->memref.size == size ? copy_from_user(data, param->memref.buffer, size)
                                      : TEE_ERROR_BAD_PARAMETERS;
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
    struct watz_pta_keys keys = {};
    paddr_size_t size = 0;
    paddr_t base = 0;

    core_mmu_get_secure_memory(&base, &size);
    keys.secure_memory = size;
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
    const TEE_Result result = get_memory(&params[0], &request, sizeof(request));

    return result == TEE_SUCCESS ? watz_instance_seal(instance, &request) : result;
}

static TEE_Result seal_code(struct watz_instance *instance, TEE_Param *params)
{
    struct watz_pta_code code;
    const TEE_Result result = get_memory(&params[0], &code, sizeof(code));

    return result == TEE_SUCCESS ? watz_instance_seal_code(instance, &code) : result;
}

static TEE_Result note_launch(struct watz_instance *instance, TEE_Param *params)
{
    struct watz_launch_terms terms;
    const TEE_Result result = get_memory(&params[0], &terms, sizeof(terms));

    if (instance->sealed)
        return TEE_ERROR_ACCESS_DENIED;
    return result == TEE_SUCCESS ? watz_floors_raise(&terms) : result;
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

static TEE_Result give_key(TEE_Result (*derive)(const struct watz_instance *, uint8_t *),
                           struct watz_instance *instance, TEE_Param *param)
{
    uint8_t key[WATZ_GCM_KEY_SIZE];
    TEE_Result result = derive(instance, key);

    if (result == TEE_SUCCESS)
        result = set_memory(param, key, sizeof(key));
    memzero_explicit(key, sizeof(key));
    return result;
}

static TEE_Result get_volume_key(struct watz_instance *instance, TEE_Param *params)
{
    return give_key(watz_volume_key, instance, &params[0]);
}

static TEE_Result get_sealing_key(struct watz_instance *instance, TEE_Param *params)
{
    return give_key(watz_sealing_key, instance, &params[0]);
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
    const TEE_Result result = get_memory(&params[0], &volume, sizeof(volume));

    return result == TEE_SUCCESS ? watz_volume_write(instance, &volume) : result;
}

static TEE_Result use_lease(struct watz_instance *instance, TEE_Param *params)
{
    struct watz_lease_call call;
    TEE_Result result = get_memory(&params[0], &call, sizeof(call));

    if (result == TEE_SUCCESS)
        result = watz_lease_serve(instance->identity.app, &call);
    return result == TEE_SUCCESS ? set_memory(&params[0], &call, sizeof(call)) : result;
}

#define TYPES(first, second, third)                                                                \
    TEE_PARAM_TYPES(TEE_PARAM_TYPE_##first, TEE_PARAM_TYPE_##second, TEE_PARAM_TYPE_##third,       \
                    TEE_PARAM_TYPE_NONE)

static const struct {
    TEE_Result (*handle)(struct watz_instance *instance, TEE_Param *params);
    uint32_t types;
    enum {
        NO_RECORD,
        ANY_RECORD,
        OWN_RECORD
    } needs;
} commands[] = {
    [WATZ_PTA_KEYS] = {get_keys, TYPES(MEMREF_OUTPUT, NONE, NONE)},
    [WATZ_PTA_MAP] = {map, TYPES(VALUE_INOUT, NONE, NONE)},
    [WATZ_PTA_UNMAP] = {unmap, TYPES(VALUE_INPUT, NONE, NONE)},
    [WATZ_PTA_RESERVE_MEMORY] = {reserve_memory, TYPES(VALUE_INOUT, NONE, NONE)},
    [WATZ_PTA_GROW_MEMORY] = {grow_memory, TYPES(VALUE_INPUT, NONE, NONE)},
    [WATZ_PTA_SEAL] = {seal, TYPES(MEMREF_INPUT, NONE, NONE), ANY_RECORD},
    [WATZ_PTA_EVIDENCE] = {get_evidence, TYPES(VALUE_INPUT, MEMREF_INPUT, MEMREF_OUTPUT)},
    [WATZ_PTA_VOLUME_KEY] = {get_volume_key, TYPES(MEMREF_OUTPUT, NONE, NONE), OWN_RECORD},
    [WATZ_PTA_READ_VOLUME] = {read_volume, TYPES(MEMREF_OUTPUT, NONE, NONE), OWN_RECORD},
    [WATZ_PTA_WRITE_VOLUME] = {write_volume, TYPES(MEMREF_INPUT, NONE, NONE), OWN_RECORD},
    [WATZ_PTA_SEALING_KEY] = {get_sealing_key, TYPES(MEMREF_OUTPUT, NONE, NONE), OWN_RECORD},
    [WATZ_PTA_LEASE] = {use_lease, TYPES(MEMREF_INOUT, NONE, NONE), OWN_RECORD},
    [WATZ_PTA_SEAL_CODE] = {seal_code, TYPES(MEMREF_INPUT, NONE, NONE)},
    [WATZ_PTA_NOTE_LAUNCH] = {note_launch, TYPES(MEMREF_INPUT, NONE, NONE), ANY_RECORD},
};

static TEE_Result invoke_command(void *instance, uint32_t command, uint32_t types,
                                 TEE_Param params[TEE_NUM_PARAMS])
{
    if (command >= ARRAY_SIZE(commands))
        return TEE_ERROR_NOT_SUPPORTED;
    if (types != commands[command].types)
        return TEE_ERROR_BAD_PARAMETERS;
    if (commands[command].needs == NO_RECORD)
        return commands[command].handle(instance, params);
    if (commands[command].needs == OWN_RECORD && !watz_instance_has_record(instance))
        return TEE_ERROR_ACCESS_DENIED;
    watz_records_lock();

    const TEE_Result result = commands[command].handle(instance, params);
    watz_records_unlock();
    return result;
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
