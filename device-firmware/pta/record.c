#include "pta/record.h"

#include <kernel/mutex.h>
#include <string.h>

static struct mutex lock = MUTEX_INITIALIZER;
/* The one that was used last, as it is stored. With no name, there is none. */
static struct watz_record latest;

void watz_records_lock(void)
{
    mutex_lock(&lock);
}

void watz_records_unlock(void)
{
    mutex_unlock(&lock);
}

TEE_Result watz_record_read(const char *app, struct watz_record *record)
{
    if (!latest.app[0] || strcmp(latest.app, app) != 0) {
        *record = (struct watz_record){.format = WATZ_RECORD_FORMAT};
        memcpy(record->app, app, strlen(app));

        const TEE_Result result = watz_board_read_record(record);
        /* Not the board's own error: Linux may have chosen that, and callers act on some. */
        if ((result != TEE_SUCCESS && result != TEE_ERROR_ITEM_NOT_FOUND) ||
            record->format != WATZ_RECORD_FORMAT)
            return TEE_ERROR_STORAGE_NOT_AVAILABLE;
        latest = *record;
    }
    *record = latest;
    return TEE_SUCCESS;
}

TEE_Result watz_record_write(const struct watz_record *record)
{
    if (memcmp(record, &latest, sizeof(latest)) == 0)
        return TEE_SUCCESS;
    latest.app[0] = '\0';
    if (watz_board_write_record(record) != TEE_SUCCESS)
        return TEE_ERROR_STORAGE_NOT_AVAILABLE;
    latest = *record;
    return TEE_SUCCESS;
}
