/* The parts of port.h that the attestation PTA provides. */
#include "runtime/port.h"

#include <utee_syscalls.h>
#include <util.h>

#include "ta/pta_client.h"
#include "wire/bundle.h"
#include "wire/refusal.h"

const char watz_port_target[] = WATZ_BOARD_TARGET;

/*
 * These are the bare system calls. TEE_InvokeTACommand() would pass memory through a session with
 * OP-TEE's system PTA, which a sealed instance cannot have.
 */
static uint32_t pta;

TEE_Result watz_pta_open(void)
{
    const TEE_UUID uuid = WATZ_PTA_UUID;
    uint32_t origin = 0;

    return _utee_open_ta_session(&uuid, TEE_TIMEOUT_INFINITE, NULL, &pta, &origin);
}

static TEE_Result call(enum watz_pta_command command, struct utee_params *params)
{
    uint32_t origin = 0;

    return _utee_invoke_ta_command(pta, TEE_TIMEOUT_INFINITE, command, params, &origin);
}

static TEE_Result call_with_number(enum watz_pta_command command, uint32_t type, uint64_t *number)
{
    struct utee_params params = {type, {high32_from_64(*number), low32_from_64(*number)}};
    const TEE_Result result = call(command, &params);

    *number = reg_pair_to_64(params.vals[0], params.vals[1]);
    return result;
}

TEE_Result watz_pta_call_with_memory(enum watz_pta_command command, uint32_t type, void *data,
                                     size_t size)
{
    struct utee_params params = {type, {(uintptr_t)data, size}};

    return call(command, &params);
}

static void *ask_for_address(enum watz_pta_command command, uint64_t size)
{
    uint64_t number = size;

    if (call_with_number(command, TEE_PARAM_TYPE_VALUE_INOUT, &number) != TEE_SUCCESS)
        return NULL;
    return (void *)(uintptr_t)number;
}

watz_code watz_pta_tell(enum watz_pta_command command, const void *request, size_t size)
{
    const TEE_Result result =
        watz_pta_call_with_memory(command, TEE_PARAM_TYPE_MEMREF_INPUT, (void *)request, size);

    switch (result) {
    case TEE_SUCCESS:
        return WATZ_OK;
    case TEE_ERROR_BUSY:
        return WATZ_ALREADY_RUNNING;
    case TEE_ERROR_BAD_STATE:
        return WATZ_ALREADY_SEALED;
    case TEE_ERROR_OUT_OF_MEMORY:
        return WATZ_OUT_OF_MEMORY;
    default:
        return watz_refusal_code(result - WATZ_PTA_REFUSAL);
    }
}

watz_code watz_port_note_launch(const struct watz_launch_terms *terms)
{
    return watz_pta_tell(WATZ_PTA_NOTE_LAUNCH, terms, sizeof(*terms));
}

watz_code watz_port_seal_code(struct watz_bytes code)
{
    const struct watz_pta_code request = {(uintptr_t)code.data, code.size};

    return watz_pta_tell(WATZ_PTA_SEAL_CODE, &request, sizeof(request));
}

watz_code watz_port_keys(uint8_t attestation[WATZ_POINT_SIZE], uint8_t fleet_root[WATZ_POINT_SIZE])
{
    struct watz_pta_keys keys = {0};

    if (watz_pta_call_with_memory(WATZ_PTA_KEYS, TEE_PARAM_TYPE_MEMREF_OUTPUT, &keys, sizeof(keys)))
        return WATZ_FAILED;
    memcpy(attestation, keys.attestation, WATZ_POINT_SIZE);
    memcpy(fleet_root, keys.fleet_root, WATZ_POINT_SIZE);
    return WATZ_OK;
}

uint64_t watz_port_monotonic_ns(void)
{
    return watz_system_call(WATZ_PTA_CLOCK_CALL);
}

void *watz_port_map(size_t size)
{
    return ask_for_address(WATZ_PTA_MAP, size);
}

void watz_port_unmap(void *pages, size_t size __unused)
{
    uint64_t address = (uintptr_t)pages;

    call_with_number(WATZ_PTA_UNMAP, TEE_PARAM_TYPE_VALUE_INPUT, &address);
}

uint8_t *watz_port_reserve_memory(size_t limit)
{
    return ask_for_address(WATZ_PTA_RESERVE_MEMORY, limit);
}

bool watz_port_grow_memory(size_t size)
{
    uint64_t number = size;

    return call_with_number(WATZ_PTA_GROW_MEMORY, TEE_PARAM_TYPE_VALUE_INPUT, &number) ==
           TEE_SUCCESS;
}

watz_code watz_port_evidence(enum watz_evidence_kind kind, struct watz_bytes anchor,
                             uint8_t evidence[WATZ_EVIDENCE_MAX], size_t *size)
{
    const uint32_t types = TEE_PARAM_TYPES(TEE_PARAM_TYPE_VALUE_INPUT, TEE_PARAM_TYPE_MEMREF_INPUT,
                                           TEE_PARAM_TYPE_MEMREF_OUTPUT, TEE_PARAM_TYPE_NONE);
    struct utee_params params = {
        types,
        {kind, 0, (uintptr_t)anchor.data, anchor.size, (uintptr_t)evidence, WATZ_EVIDENCE_MAX}};

    if (call(WATZ_PTA_EVIDENCE, &params) != TEE_SUCCESS)
        return WATZ_FAILED;
    *size = params.vals[5];
    return WATZ_OK;
}
