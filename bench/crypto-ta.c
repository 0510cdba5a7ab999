/* The cryptography of one attestation and nothing else, through the calls that the WATZ TA makes.
 */
#include "ta/tee_crypto.h"
#include "tools/ta/tool_ta.h"

#define SECRET_SIZE 1024U
#define EVIDENCE_SIZE 560U

static uint8_t text[SECRET_SIZE + WATZ_GCM_TAG_SIZE];
static uint8_t signer_point[WATZ_POINT_SIZE];

static TEE_OperationHandle new_signer(void)
{
    uint8_t scalar[WATZ_SCALAR_SIZE];
    const TEE_Attribute attributes[] = {
        WATZ_TEE_BYTES(TEE_ATTR_ECC_PRIVATE_VALUE, scalar, sizeof(scalar)),
        WATZ_TEE_BYTES(TEE_ATTR_ECC_PUBLIC_VALUE_X, signer_point + 1, WATZ_SCALAR_SIZE),
        WATZ_TEE_BYTES(TEE_ATTR_ECC_PUBLIC_VALUE_Y, signer_point + 33, WATZ_SCALAR_SIZE),
        {TEE_ATTR_ECC_CURVE, .content.value = {TEE_ECC_CURVE_NIST_P256, 0}},
    };

    if (watz_p256_generate(scalar, signer_point) != WATZ_OK)
        return TEE_HANDLE_NULL;
    return watz_tee_operation(TEE_ALG_ECDSA_SHA256, TEE_MODE_SIGN,
                              (struct watz_tee_key){TEE_TYPE_ECDSA_KEYPAIR, 256, attributes, 4});
}

static bool one_round(TEE_OperationHandle signer)
{
    const struct watz_bytes evidence = {text, EVIDENCE_SIZE};
    uint8_t scalar[WATZ_SCALAR_SIZE], point[WATZ_POINT_SIZE], shared[WATZ_SCALAR_SIZE];
    uint8_t digest[WATZ_DIGEST_SIZE], signature[WATZ_SIGNATURE_SIZE], keys[2 * WATZ_GCM_KEY_SIZE];
    const uint8_t nonce[WATZ_GCM_NONCE_SIZE] = {0};
    size_t size = sizeof(signature);

    return !watz_p256_generate(scalar, point) && !watz_sha256(&evidence, 1, digest) &&
           !TEE_AsymmetricSignDigest(signer, NULL, 0, digest, sizeof(digest), signature, &size) &&
           !watz_p256_verify(signer_point, digest, signature) &&
           !watz_p256_ecdh(scalar, signer_point, shared) &&
           !watz_hkdf_sha256(WATZ_BYTES(shared, sizeof(shared)), WATZ_BYTES(digest, sizeof(digest)),
                             watz_text("keys"), keys, sizeof(keys)) &&
           !watz_gcm_seal(keys, nonce, evidence, text) &&
           !watz_gcm_seal(keys, nonce, WATZ_BYTES(text, SECRET_SIZE), text);
}

TEE_Result tool_ta_run(uint32_t command __unused, uint32_t rounds)
{
    TEE_OperationHandle signer = new_signer();
    bool succeeded = signer != TEE_HANDLE_NULL;

    for (; rounds > 0 && succeeded; rounds--)
        succeeded = one_round(signer);
    return succeeded ? TEE_SUCCESS : TEE_ERROR_GENERIC;
}
