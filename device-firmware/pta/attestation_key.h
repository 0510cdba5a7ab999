/* The key that signs evidence. It follows from the hardware unique key, and never leaves the core.
 */
#ifndef WATZ_PTA_ATTESTATION_KEY_H
#define WATZ_PTA_ATTESTATION_KEY_H

#include "wire/cose.h"

const struct watz_signer *watz_attestation_key(void);

#endif
