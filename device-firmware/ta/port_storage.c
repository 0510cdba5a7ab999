/* port_storage.h on the PTA and on OP-TEE's AES-GCM. */
#include "runtime/port_storage.h"

#include <utee_syscalls.h>

#include "ta/pta_client.h"
#include "ta/tee_crypto.h"

_Static_assert(sizeof(struct watz_volume_record) == sizeof(struct watz_pta_volume),
               "the record is passed as it is");

/* The core's own operations. TEE_AEEncryptFinal() would take a third system call for each block. */
static uint32_t sealer, opener;

static watz_code ask(enum watz_pta_command command, uint32_t type, void *data, size_t size)
{
    return watz_pta_call_with_memory(command, type, data, size) == TEE_SUCCESS ? WATZ_OK
                                                                               : WATZ_FAILED;
}

watz_code watz_port_volume_key(uint8_t key[WATZ_GCM_KEY_SIZE])
{
    return ask(WATZ_PTA_VOLUME_KEY, TEE_PARAM_TYPE_MEMREF_OUTPUT, key, WATZ_GCM_KEY_SIZE);
}

watz_code watz_port_sealing_key(uint8_t key[WATZ_GCM_KEY_SIZE])
{
    return ask(WATZ_PTA_SEALING_KEY, TEE_PARAM_TYPE_MEMREF_OUTPUT, key, WATZ_GCM_KEY_SIZE);
}

watz_code watz_port_lease(struct watz_lease_call *call)
{
    return ask(WATZ_PTA_LEASE, TEE_PARAM_TYPE_MEMREF_INOUT, call, sizeof(*call));
}

watz_code watz_port_read_record(struct watz_volume_record *record)
{
    return ask(WATZ_PTA_READ_VOLUME, TEE_PARAM_TYPE_MEMREF_OUTPUT, record, sizeof(*record));
}

watz_code watz_port_write_record(const struct watz_volume_record *record)
{
    return ask(WATZ_PTA_WRITE_VOLUME, TEE_PARAM_TYPE_MEMREF_INPUT, (void *)record, sizeof(*record));
}

/* An operation has a key object to itself, and keeps it. */
static bool start_operation(uint32_t mode, const uint8_t *key, uint32_t *state)
{
    const TEE_Attribute value = WATZ_TEE_BYTES(TEE_ATTR_SECRET_VALUE, key, WATZ_GCM_KEY_SIZE);
    TEE_ObjectHandle object = TEE_HANDLE_NULL;

    if (TEE_AllocateTransientObject(TEE_TYPE_AES, WATZ_GCM_KEY_SIZE * 8, &object) == TEE_SUCCESS &&
        TEE_PopulateTransientObject(object, &value, 1) == TEE_SUCCESS &&
        _utee_cryp_state_alloc(TEE_ALG_AES_GCM, mode, (unsigned long)object, 0, state) ==
            TEE_SUCCESS)
        return true;
    TEE_FreeTransientObject(object);
    return false;
}

watz_code watz_port_set_block_key(const uint8_t key[WATZ_GCM_KEY_SIZE])
{
    if (!start_operation(TEE_MODE_ENCRYPT, key, &sealer))
        return WATZ_OUT_OF_MEMORY;
    if (start_operation(TEE_MODE_DECRYPT, key, &opener))
        return WATZ_OK;
    _utee_cryp_state_free(sealer);
    return WATZ_OUT_OF_MEMORY;
}

static bool begin_block(uint32_t state, const struct volume_ref *ref)
{
    return _utee_authenc_init(state, ref->nonce, sizeof(ref->nonce), sizeof(ref->tag), 0,
                              VOLUME_BLOCK_SIZE) == TEE_SUCCESS;
}

bool watz_port_seal_block(struct volume_ref *ref, const uint8_t *plain, uint8_t *sealed)
{
    uint64_t size = VOLUME_BLOCK_SIZE;
    uint64_t tag_size = sizeof(ref->tag);

    return begin_block(sealer, ref) &&
           _utee_authenc_enc_final(sealer, plain, VOLUME_BLOCK_SIZE, sealed, &size, ref->tag,
                                   &tag_size) == TEE_SUCCESS;
}

bool watz_port_open_block(const struct volume_ref *ref, const uint8_t *sealed, uint8_t *plain)
{
    uint64_t size = VOLUME_BLOCK_SIZE;

    return begin_block(opener, ref) &&
           _utee_authenc_dec_final(opener, sealed, VOLUME_BLOCK_SIZE, plain, &size, ref->tag,
                                   sizeof(ref->tag)) == TEE_SUCCESS;
}
