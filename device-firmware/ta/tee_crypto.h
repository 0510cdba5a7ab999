/* Shared by the two halves of wire/crypto.h on the TEE API. */
#ifndef WATZ_TA_TEE_CRYPTO_H
#define WATZ_TA_TEE_CRYPTO_H

#include <tee_internal_api.h>

#include "wire/crypto.h"

struct watz_tee_key {
    uint32_t type;
    uint32_t bits;
    const TEE_Attribute *attributes;
    uint32_t attribute_count;
};

#define WATZ_TEE_BYTES(id, data, size) ((TEE_Attribute){id, .content.ref = {(void *)(data), size}})

/* An operation that holds the key, for the caller to free; TEE_HANDLE_NULL without memory. */
TEE_OperationHandle watz_tee_operation(uint32_t algorithm, uint32_t mode, struct watz_tee_key key);

/* Runs a key derivation, and frees the operation, which may be TEE_HANDLE_NULL. */
watz_code watz_tee_derive(TEE_OperationHandle operation, const TEE_Attribute *inputs,
                          uint32_t input_count, uint8_t *out, size_t size);

#endif
