/*
 * Lets Linux stop an app, and spend or end its lease. It gains nothing by that: it could as well
 * never resume the app.
 */
#include <kernel/pseudo_ta.h>
#include <string.h>

#include "pta/lease.h"
#include "wire/ta_commands.h"

static TEE_Result change_lease(const char *app, enum watz_lease_action action)
{
    struct watz_lease_call call = {.action = action};
    TEE_Result result = TEE_SUCCESS;

    if (!watz_is_name(watz_text(app)))
        return TEE_ERROR_ITEM_NOT_FOUND;
    watz_records_lock();
    if (action == WATZ_LEASE_END || watz_instance_named(app))
        result = watz_lease_serve(app, &call);
    watz_records_unlock();
    return result == TEE_SUCCESS && !call.margin ? TEE_ERROR_ITEM_NOT_FOUND : result;
}

static TEE_Result invoke_command(void *session __unused, uint32_t command, uint32_t types,
                                 TEE_Param params[TEE_NUM_PARAMS])
{
    struct watz_identity name = {};

    if (ts_get_calling_session())
        return TEE_ERROR_ACCESS_DENIED;
    if (command > WATZ_END_LEASE)
        return TEE_ERROR_NOT_SUPPORTED;
    if (types != TEE_PARAM_TYPES(TEE_PARAM_TYPE_MEMREF_INPUT, 0, 0, 0) ||
        !params[0].memref.buffer || params[0].memref.size >= sizeof(name.app))
        return TEE_ERROR_BAD_PARAMETERS;

    memcpy(name.app, params[0].memref.buffer, params[0].memref.size);
    if (command != WATZ_STOP_APP)
        return change_lease(name.app, command == WATZ_END_LEASE ? WATZ_LEASE_END : WATZ_LEASE_PAY);
    return watz_instance_request_stop(name.app) ? TEE_SUCCESS : TEE_ERROR_ITEM_NOT_FOUND;
}

pseudo_ta_register(.uuid = WATZ_STOP_UUID, .name = "watz.stop",
                   .flags = PTA_DEFAULT_FLAGS | TA_FLAG_CONCURRENT,
                   .invoke_command_entry_point = invoke_command);
