/* What a sealed instance must have before its app runs: the verifier's word, time, and a key. */
#ifndef WATZ_RUNTIME_ADMISSION_H
#define WATZ_RUNTIME_ADMISSION_H

#include "wire/crypto.h"

/*
 * Attests if it is told to, or lacks the key of a confidential release, or its lease has run out.
 * Returns whether it did, with that key if there is one. A failure ends the app.
 */
bool watz_admit(bool must_attest, uint8_t code_key[WATZ_GCM_KEY_SIZE]);

#endif
