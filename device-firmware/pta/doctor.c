/* Tells Linux what evidence would say of the board, and whether the records' store answers. */
#include <kernel/pseudo_ta.h>

#include "pta/platform.h"
#include "pta/record.h"
#include "wire/doctor_commands.h"

static bool are_records_readable(void)
{
    /* No app has this name, and only a store that works can show that. */
    struct watz_record record = {.app = "_doctor"};

    watz_records_lock();
    const TEE_Result result = watz_board_read_record(&record);
    watz_records_unlock();
    return result == TEE_ERROR_ITEM_NOT_FOUND;
}

static TEE_Result invoke_command(void *session __unused, uint32_t command, uint32_t types,
                                 TEE_Param params[TEE_NUM_PARAMS])
{
    if (ts_get_calling_session())
        return TEE_ERROR_ACCESS_DENIED;
    if (types != TEE_PARAM_TYPES(TEE_PARAM_TYPE_VALUE_OUTPUT, 0, 0, 0))
        return TEE_ERROR_BAD_PARAMETERS;

    params[0].value.b = 0;
    switch (command) {
    case WATZ_IS_BOOT_SECURE:
        params[0].value.a = watz_platform()->secure_boot;
        return TEE_SUCCESS;
    case WATZ_IS_MEMORY_PROTECTED:
        params[0].value.a = watz_platform()->memory_protected;
        return TEE_SUCCESS;
    case WATZ_ARE_RECORDS_READABLE:
        params[0].value.a = are_records_readable();
        return TEE_SUCCESS;
    default:
        return TEE_ERROR_NOT_SUPPORTED;
    }
}

pseudo_ta_register(.uuid = WATZ_DOCTOR_UUID, .name = "watz.doctor", .flags = PTA_DEFAULT_FLAGS,
                   .invoke_command_entry_point = invoke_command);
