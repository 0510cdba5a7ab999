/* The workload on OP-TEE's trusted storage, where every write is a commit of its own. */
#include <tee_api_defines_extensions.h>

#include "tools/ta/tool_ta.h"
#include "workload.h"

static TEE_ObjectHandle object;

static bool seek(uint32_t index)
{
    return TEE_SeekObjectData(object, index * BLOCK_SIZE, TEE_DATA_SEEK_SET) == TEE_SUCCESS;
}

static bool write_block(uint32_t index, const uint32_t *block)
{
    return seek(index) && TEE_WriteObjectData(object, block, BLOCK_SIZE) == TEE_SUCCESS;
}

static bool read_block(uint32_t index, uint32_t *block)
{
    size_t size = 0;

    return seek(index) && TEE_ReadObjectData(object, block, BLOCK_SIZE, &size) == TEE_SUCCESS &&
           size == BLOCK_SIZE;
}

TEE_Result tool_ta_run(uint32_t phase, uint32_t count)
{
    static const char name[] = "blocks";
    const uint32_t access = TEE_DATA_FLAG_ACCESS_READ | TEE_DATA_FLAG_ACCESS_WRITE;
    TEE_Result result =
        TEE_OpenPersistentObject(TEE_STORAGE_PRIVATE_REE, name, sizeof(name), access, &object);

    if (result == TEE_ERROR_ITEM_NOT_FOUND)
        result = TEE_CreatePersistentObject(TEE_STORAGE_PRIVATE_REE, name, sizeof(name), access,
                                            TEE_HANDLE_NULL, NULL, 0, &object);
    if (result != TEE_SUCCESS)
        return result;
    result = run_phase(phase, count) ? TEE_SUCCESS : TEE_ERROR_GENERIC;
    TEE_CloseObject(object);
    return result;
}
