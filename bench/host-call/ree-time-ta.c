/* OP-TEE's own cheapest way to ask something of Linux. */
#include "tools/ta/tool_ta.h"

TEE_Result tool_ta_run(uint32_t command __unused, uint32_t rounds)
{
    TEE_Time time;

    for (; rounds > 0; rounds--)
        TEE_GetREETime(&time);
    return TEE_SUCCESS;
}
