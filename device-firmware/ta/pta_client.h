/* The TA's session with the attestation PTA. */
#ifndef WATZ_TA_PTA_CLIENT_H
#define WATZ_TA_PTA_CLIENT_H

#include <tee_internal_api.h>

#include "pta/commands.h"

TEE_Result watz_pta_open(void);
TEE_Result watz_pta_seal(struct watz_pta_seal *seal);

#endif
