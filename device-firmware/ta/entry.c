/* The TA's boundary with Linux. wire/ta_commands.h describes the commands. */
#include <util.h>

#include "runtime/app.h"
#include "runtime/door.h"
#include "runtime/port.h"
#include "ta/pta_client.h"
#include "wire/ta_commands.h"

static bool started;

static struct watz_bytes bytes_of(const TEE_Param *param)
{
    return WATZ_BYTES(param->memref.buffer, param->memref.buffer ? param->memref.size : 0);
}

static TEE_Result give(TEE_Param *param, const void *data, size_t size)
{
    const size_t capacity = bytes_of(param).size;

    param->memref.size = size;
    if (capacity < size)
        return TEE_ERROR_SHORT_BUFFER;
    memcpy(param->memref.buffer, data, size);
    return TEE_SUCCESS;
}

static TEE_Result identify(TEE_Param *params)
{
    struct watz_pta_keys keys = {0};
    TEE_Result result;

    if ((result = watz_pta_call_with_memory(WATZ_PTA_KEYS, TEE_PARAM_TYPE_MEMREF_OUTPUT, &keys,
                                            sizeof(keys))) != TEE_SUCCESS ||
        (result = give(&params[0], keys.attestation, WATZ_POINT_SIZE)) != TEE_SUCCESS ||
        (result = give(&params[1], keys.fleet_root, WATZ_POINT_SIZE)) != TEE_SUCCESS)
        return result;
    reg_pair_from_64(keys.secure_memory, &params[3].value.a, &params[3].value.b);
    return give(&params[2], watz_port_target, strlen(watz_port_target));
}

static TEE_Result enrol(TEE_Param *params)
{
    uint8_t anchor[WATZ_DIGEST_SIZE];
    uint8_t evidence[WATZ_EVIDENCE_MAX];
    size_t size = 0;

    if (bytes_of(&params[0]).size != sizeof(anchor))
        return TEE_ERROR_BAD_PARAMETERS;
    memcpy(anchor, params[0].memref.buffer, sizeof(anchor));
    if (watz_port_evidence(WATZ_EVIDENCE_PLATFORM, WATZ_BYTES(anchor, sizeof(anchor)), evidence,
                           &size) != WATZ_OK)
        return TEE_ERROR_BAD_STATE;
    return give(&params[1], evidence, size);
}

static TEE_Result start(TEE_Param *params)
{
    const struct watz_start request = {
        .key_list = bytes_of(&params[0]),
        .launch = bytes_of(&params[1]),
        .bundle = bytes_of(&params[2]),
        .wall_clock_ns =
            params[3].value.a * WATZ_NANOSECONDS + (params[3].value.b & ~WATZ_START_ATTEST),
        .must_attest = params[3].value.b & WATZ_START_ATTEST,
    };
    const watz_code code = watz_app_start(&request);

    started |= code == WATZ_OK;
    params[3].value.a = code;
    params[3].value.b = code == WATZ_OK ? (uint32_t)watz_app()->manifest.cpu : 0;
    return TEE_SUCCESS;
}

static TEE_Result note_launch(TEE_Param *params)
{
    params[2].value.a = watz_app_note_launch(bytes_of(&params[0]), bytes_of(&params[1]));
    params[2].value.b = 0;
    return TEE_SUCCESS;
}

static TEE_Result resume(TEE_Param *params)
{
    if (bytes_of(&params[0]).size != sizeof(struct watz_door_shared) ||
        !IS_ALIGNED_WITH_TYPE(params[0].memref.buffer, struct watz_door_shared))
        return TEE_ERROR_BAD_PARAMETERS;
    if (!started)
        return TEE_ERROR_BAD_STATE;
    watz_door_resume(params[0].memref.buffer);
    return TEE_SUCCESS;
}

#define TYPES(first, second, third, fourth)                                                        \
    TEE_PARAM_TYPES(TEE_PARAM_TYPE_##first, TEE_PARAM_TYPE_##second, TEE_PARAM_TYPE_##third,       \
                    TEE_PARAM_TYPE_##fourth)

static const struct {
    TEE_Result (*handle)(TEE_Param *params);
    uint32_t types;
} commands[] = {
    [WATZ_TA_IDENTIFY] = {identify,
                          TYPES(MEMREF_OUTPUT, MEMREF_OUTPUT, MEMREF_OUTPUT, VALUE_OUTPUT)},
    [WATZ_TA_ENROL] = {enrol, TYPES(MEMREF_INPUT, MEMREF_OUTPUT, NONE, NONE)},
    [WATZ_TA_START] = {start, TYPES(MEMREF_INPUT, MEMREF_INPUT, MEMREF_INPUT, VALUE_INOUT)},
    [WATZ_TA_RESUME] = {resume, TYPES(MEMREF_INOUT, NONE, NONE, NONE)},
    [WATZ_TA_NOTE_LAUNCH] = {note_launch, TYPES(MEMREF_INPUT, MEMREF_INPUT, VALUE_OUTPUT, NONE)},
};

TEE_Result TA_InvokeCommandEntryPoint(void *session __unused, uint32_t command, uint32_t types,
                                      TEE_Param params[TEE_NUM_PARAMS])
{
    if (command >= ARRAY_SIZE(commands))
        return TEE_ERROR_NOT_SUPPORTED;
    if (types != commands[command].types)
        return TEE_ERROR_BAD_PARAMETERS;
    return commands[command].handle(params);
}

TEE_Result TA_CreateEntryPoint(void)
{
    return watz_pta_open();
}

TEE_Result TA_OpenSessionEntryPoint(uint32_t types, TEE_Param params[TEE_NUM_PARAMS] __unused,
                                    void **session __unused)
{
    return types == TYPES(NONE, NONE, NONE, NONE) ? TEE_SUCCESS : TEE_ERROR_BAD_PARAMETERS;
}

/* The core frees and wipes the instance, so a trap may leave the runtime in any state. */
void TA_CloseSessionEntryPoint(void *session __unused)
{
}

void TA_DestroyEntryPoint(void)
{
}
