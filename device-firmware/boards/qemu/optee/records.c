/* The emulated board keeps the apps' records in its secure flash, in place of RPMB. */
#include "pta/record.h"
#include "record_log.h"

static_assert(sizeof(struct watz_record) == RECORD_LOG_RECORD_SIZE &&
              offsetof(struct watz_record, format) == RECORD_LOG_KEY_SIZE);

static struct record_log records;
static bool is_open;

static struct record_log *open_log(void)
{
    if (!is_open)
        record_log_open(&records);
    is_open = true;
    return &records;
}

TEE_Result watz_board_read_record(struct watz_record *record)
{
    return record_log_find(open_log(), record) ? TEE_SUCCESS : TEE_ERROR_ITEM_NOT_FOUND;
}

TEE_Result watz_board_write_record(const struct watz_record *record)
{
    is_open = record_log_put(open_log(), record);
    return is_open ? TEE_SUCCESS : TEE_ERROR_STORAGE_NO_SPACE;
}
