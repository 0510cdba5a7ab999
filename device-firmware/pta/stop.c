/* Lets Linux stop an app. It gains nothing by that: it could as well never resume the app. */
#include <kernel/pseudo_ta.h>
#include <string.h>

#include "pta/instance.h"
#include "wire/ta_commands.h"

static TEE_Result invoke_command(void *session __unused, uint32_t command, uint32_t types,
                                 TEE_Param params[TEE_NUM_PARAMS])
{
    struct watz_identity name = {};

    if (ts_get_calling_session())
        return TEE_ERROR_ACCESS_DENIED;
    if (command != WATZ_STOP_APP)
        return TEE_ERROR_NOT_SUPPORTED;
    if (types != TEE_PARAM_TYPES(TEE_PARAM_TYPE_MEMREF_INPUT, 0, 0, 0) ||
        !params[0].memref.buffer || params[0].memref.size >= sizeof(name.app))
        return TEE_ERROR_BAD_PARAMETERS;

    memcpy(name.app, params[0].memref.buffer, params[0].memref.size);
    return watz_instance_request_stop(name.app) ? TEE_SUCCESS : TEE_ERROR_ITEM_NOT_FOUND;
}

pseudo_ta_register(.uuid = WATZ_STOP_UUID, .name = "watz.stop",
                   .flags = PTA_DEFAULT_FLAGS | TA_FLAG_CONCURRENT,
                   .invoke_command_entry_point = invoke_command);
