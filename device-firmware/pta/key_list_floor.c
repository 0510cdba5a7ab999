#include "pta/key_list_floor.h"

#include <kernel/mutex.h>

#include "pta/record.h"

/* No app can have this name. */
#define BOARD_RECORD "_board"

/* Held from the read to the write, or a lower serial could overwrite a higher one. */
static struct mutex lock = MUTEX_INITIALIZER;
static struct watz_record record;
static bool has_record;

static bool load_record(void)
{
    record = (struct watz_record){.app = BOARD_RECORD, .format = WATZ_RECORD_FORMAT};

    const TEE_Result result = watz_board_read_record(&record);
    return (result == TEE_SUCCESS || result == TEE_ERROR_ITEM_NOT_FOUND) &&
           record.format == WATZ_RECORD_FORMAT;
}

static TEE_Result raise_locked(uint64_t serial)
{
    if (!has_record)
        has_record = load_record();
    if (has_record && serial > record.key_list_serial) {
        record.key_list_serial = serial;
        has_record = watz_board_write_record(&record) == TEE_SUCCESS;
    }
    if (!has_record)
        return TEE_ERROR_STORAGE_NOT_AVAILABLE;
    return serial == record.key_list_serial ? TEE_SUCCESS : TEE_ERROR_SECURITY;
}

TEE_Result watz_key_list_floor_raise(uint64_t serial)
{
    mutex_lock(&lock);

    const TEE_Result result = raise_locked(serial);
    mutex_unlock(&lock);
    return result;
}
