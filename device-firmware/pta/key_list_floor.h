/* The highest serial of a key list under which this board has sealed an app. */
#ifndef WATZ_PTA_KEY_LIST_FLOOR_H
#define WATZ_PTA_KEY_LIST_FLOOR_H

#include <tee_api_types.h>

/*
 * Succeeds once the stored floor is `serial`. TEE_ERROR_SECURITY if it is higher,
 * TEE_ERROR_STORAGE_NOT_AVAILABLE if it can't be read or written.
 */
TEE_Result watz_key_list_floor_raise(uint64_t serial);

#endif
