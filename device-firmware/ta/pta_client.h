/* The TA's session with the attestation PTA. */
#ifndef WATZ_TA_PTA_CLIENT_H
#define WATZ_TA_PTA_CLIENT_H

#include <tee_internal_api.h>

#include "pta/commands.h"

uint64_t watz_system_call(uint64_t number);

TEE_Result watz_pta_open(void);
TEE_Result watz_pta_call_with_memory(enum watz_pta_command command, uint32_t type, void *data,
                                     size_t size);

/* Gives the PTA a request that it does not write to. */
watz_code watz_pta_tell(enum watz_pta_command command, const void *request, size_t size);

#endif
