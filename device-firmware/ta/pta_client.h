/* The TA's session with the attestation PTA. */
#ifndef WATZ_TA_PTA_CLIENT_H
#define WATZ_TA_PTA_CLIENT_H

#include <tee_internal_api.h>

#include "pta/commands.h"

uint64_t watz_system_call(uint64_t number);

TEE_Result watz_pta_open(void);
TEE_Result watz_pta_call_with_memory(enum watz_pta_command command, uint32_t type, void *data,
                                     size_t size);
TEE_Result watz_pta_seal(struct watz_pta_seal *seal);

#endif
