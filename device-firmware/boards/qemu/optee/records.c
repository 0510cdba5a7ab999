/* The emulated board keeps the apps' records in its secure flash, in place of RPMB. */
#include <kernel/mutex.h>

#include "pta/record.h"
#include "record_log.h"

static_assert(sizeof(struct watz_record) == RECORD_LOG_RECORD_SIZE &&
              offsetof(struct watz_record, format) == RECORD_LOG_KEY_SIZE);

static struct mutex lock = MUTEX_INITIALIZER;
static struct record_log records;
static bool is_open;

static void lock_log(void)
{
    mutex_lock(&lock);
    if (!is_open)
        record_log_open(&records);
    is_open = true;
}

TEE_Result watz_board_read_record(struct watz_record *record)
{
    lock_log();

    const bool found = record_log_find(&records, record);
    mutex_unlock(&lock);
    return found ? TEE_SUCCESS : TEE_ERROR_ITEM_NOT_FOUND;
}

TEE_Result watz_board_write_record(const struct watz_record *record)
{
    lock_log();

    const bool written = record_log_put(&records, record);
    is_open = written;
    mutex_unlock(&lock);
    return written ? TEE_SUCCESS : TEE_ERROR_STORAGE_NO_SPACE;
}
