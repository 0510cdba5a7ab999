#include <inttypes.h>
#include <stdio.h>
#include <util.h>

#include "tools/ta/tool_ta.h"

static char *answer;
static size_t room;

#define SAY(...)                                                                                   \
    do {                                                                                           \
        const size_t size = (size_t)snprintf(answer, room, __VA_ARGS__);                           \
        const size_t written = MIN(size, room);                                                    \
        answer += written;                                                                         \
        room -= written;                                                                           \
    } while (0)

void tool_ta_say(const char *name, uint64_t value)
{
    SAY("%s=%" PRIx64 "\n", name, value);
}

void tool_ta_say_bytes(const char *name, const uint8_t *bytes, size_t count)
{
    SAY("%s=", name);
    for (size_t i = 0; i < count; i++)
        SAY("%02x", bytes[i]);
    SAY("\n");
}

TEE_Result TA_InvokeCommandEntryPoint(void *session __unused, uint32_t command, uint32_t types,
                                      TEE_Param params[TEE_NUM_PARAMS])
{
    if (types != TEE_PARAM_TYPES(TEE_PARAM_TYPE_MEMREF_INOUT, TEE_PARAM_TYPE_VALUE_INPUT, 0, 0))
        return TEE_ERROR_BAD_PARAMETERS;
    answer = params[0].memref.buffer;
    room = params[0].memref.size;
    return tool_ta_run(command, params[1].value.a);
}

TEE_Result TA_CreateEntryPoint(void)
{
    return TEE_SUCCESS;
}

TEE_Result TA_OpenSessionEntryPoint(uint32_t types __unused,
                                    TEE_Param params[TEE_NUM_PARAMS] __unused,
                                    void **session __unused)
{
    return TEE_SUCCESS;
}

void TA_CloseSessionEntryPoint(void *session __unused)
{
}

void TA_DestroyEntryPoint(void)
{
}
