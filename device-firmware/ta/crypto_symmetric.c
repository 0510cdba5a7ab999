/* Hashes, AES-GCM and random numbers, in OP-TEE's core, which has the CPU's instructions for them.
 */
#include <string_ext.h>
#include <tee_api_defines_extensions.h>
#include <util.h>

#include "ta/tee_crypto.h"

TEE_OperationHandle watz_tee_operation(uint32_t algorithm, uint32_t mode, struct watz_tee_key key)
{
    TEE_OperationHandle operation = TEE_HANDLE_NULL;
    TEE_ObjectHandle object = TEE_HANDLE_NULL;

    if (TEE_AllocateOperation(&operation, algorithm, mode, key.bits) != TEE_SUCCESS)
        return TEE_HANDLE_NULL;
    if (TEE_AllocateTransientObject(key.type, key.bits, &object) != TEE_SUCCESS ||
        TEE_PopulateTransientObject(object, key.attributes, key.attribute_count) != TEE_SUCCESS ||
        TEE_SetOperationKey(operation, object) != TEE_SUCCESS) {
        TEE_FreeOperation(operation);
        operation = TEE_HANDLE_NULL;
    }
    TEE_FreeTransientObject(object);
    return operation;
}

watz_code watz_tee_derive(TEE_OperationHandle operation, const TEE_Attribute *inputs,
                          uint32_t input_count, uint8_t *out, size_t size)
{
    TEE_ObjectHandle derived = TEE_HANDLE_NULL;
    size_t got = size;

    if (operation == TEE_HANDLE_NULL)
        return WATZ_OUT_OF_MEMORY;

    TEE_Result result = TEE_AllocateTransientObject(TEE_TYPE_GENERIC_SECRET, size * 8, &derived);
    if (result == TEE_SUCCESS) {
        TEE_DeriveKey(operation, inputs, input_count, derived);
        result = TEE_GetObjectBufferAttribute(derived, TEE_ATTR_SECRET_VALUE, out, &got);
    }
    TEE_FreeTransientObject(derived);
    TEE_FreeOperation(operation);
    return result == TEE_SUCCESS && got == size ? WATZ_OK : WATZ_FAILED;
}

watz_code watz_sha256(const struct watz_bytes *parts, size_t count,
                      uint8_t digest[WATZ_DIGEST_SIZE])
{
    TEE_OperationHandle hash = TEE_HANDLE_NULL;
    size_t size = WATZ_DIGEST_SIZE;

    if (TEE_AllocateOperation(&hash, TEE_ALG_SHA256, TEE_MODE_DIGEST, 0) != TEE_SUCCESS)
        return WATZ_OUT_OF_MEMORY;
    for (size_t i = 0; i < count; i++)
        TEE_DigestUpdate(hash, parts[i].data, parts[i].size);

    const TEE_Result result = TEE_DigestDoFinal(hash, NULL, 0, digest, &size);
    TEE_FreeOperation(hash);
    return result == TEE_SUCCESS ? WATZ_OK : WATZ_FAILED;
}

watz_code watz_hkdf_sha256(struct watz_bytes secret, struct watz_bytes salt, struct watz_bytes info,
                           uint8_t *out, size_t size)
{
    const TEE_Attribute material = WATZ_TEE_BYTES(TEE_ATTR_HKDF_IKM, secret.data, secret.size);
    const struct watz_tee_key key = {TEE_TYPE_HKDF_IKM, secret.size * 8, &material, 1};
    const TEE_Attribute inputs[] = {
        WATZ_TEE_BYTES(TEE_ATTR_HKDF_SALT, salt.data, salt.size),
        WATZ_TEE_BYTES(TEE_ATTR_HKDF_INFO, info.data, info.size),
        {TEE_ATTR_HKDF_OKM_LENGTH, .content.value = {size, 0}},
    };

    return watz_tee_derive(watz_tee_operation(TEE_ALG_HKDF_SHA256_DERIVE_KEY, TEE_MODE_DERIVE, key),
                           inputs, ARRAY_SIZE(inputs), out, size);
}

watz_code watz_random(uint8_t *out, size_t size)
{
    TEE_GenerateRandom(out, size);
    return WATZ_OK;
}

void watz_wipe(void *data, size_t size)
{
    memzero_explicit(data, size);
}

static watz_code run_gcm(uint32_t mode, const uint8_t *key, const uint8_t *nonce, const uint8_t *in,
                         size_t size, uint8_t *out)
{
    const TEE_Attribute value = WATZ_TEE_BYTES(TEE_ATTR_SECRET_VALUE, key, WATZ_GCM_KEY_SIZE);
    const struct watz_tee_key aes = {TEE_TYPE_AES, WATZ_GCM_KEY_SIZE * 8, &value, 1};
    TEE_OperationHandle gcm = watz_tee_operation(TEE_ALG_AES_GCM, mode, aes);
    size_t tag_size = WATZ_GCM_TAG_SIZE;
    size_t out_size = size;

    if (gcm == TEE_HANDLE_NULL)
        return WATZ_OUT_OF_MEMORY;

    TEE_Result result = TEE_AEInit(gcm, nonce, WATZ_GCM_NONCE_SIZE, tag_size * 8, 0, size);
    if (result == TEE_SUCCESS && mode == TEE_MODE_ENCRYPT)
        result = TEE_AEEncryptFinal(gcm, in, size, out, &out_size, out + size, &tag_size);
    else if (result == TEE_SUCCESS)
        result = TEE_AEDecryptFinal(gcm, in, size, out, &out_size, (void *)(in + size), tag_size);
    TEE_FreeOperation(gcm);
    if (result == TEE_ERROR_MAC_INVALID)
        return WATZ_MESSAGE_ALTERED;
    return result == TEE_SUCCESS ? WATZ_OK : WATZ_FAILED;
}

watz_code watz_gcm_seal(const uint8_t key[WATZ_GCM_KEY_SIZE],
                        const uint8_t nonce[WATZ_GCM_NONCE_SIZE], struct watz_bytes text,
                        uint8_t *out)
{
    return run_gcm(TEE_MODE_ENCRYPT, key, nonce, text.data, text.size, out);
}

watz_code watz_gcm_open(const uint8_t key[WATZ_GCM_KEY_SIZE],
                        const uint8_t nonce[WATZ_GCM_NONCE_SIZE], struct watz_bytes sealed,
                        uint8_t *out)
{
    const size_t size = sealed.size - WATZ_GCM_TAG_SIZE;
    const watz_code code = run_gcm(TEE_MODE_DECRYPT, key, nonce, sealed.data, size, out);

    if (code != WATZ_OK)
        watz_wipe(out, size);
    return code;
}
