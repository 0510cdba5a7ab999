/* The one record that the board keeps for an app, where Linux can't change, rewind or delete it. */
#ifndef WATZ_PTA_RECORD_H
#define WATZ_PTA_RECORD_H

#include <assert.h>
#include <tee_api_types.h>

#include "pta/commands.h"

#define WATZ_RECORD_FORMAT 1U

/* Stored as it is. A new field comes out of `spare`, and zero must be its default. */
struct watz_record {
    char app[WATZ_NAME_MAX + 1]; /* padded with NULs */
    uint64_t format;
    struct watz_pta_volume volume;
    struct watz_floors floors;
    uint64_t key_list_serial; /* in the board's own record alone */
    struct watz_lease lease;
    uint8_t spare[88];
};

static_assert(sizeof(struct watz_record) == 240);

/* Held from a read to its write, or an older record could overwrite a newer one. */
void watz_records_lock(void);
void watz_records_unlock(void);

/* A record that was never written is all zeros. `app` has at most WATZ_NAME_MAX characters. */
TEE_Result watz_record_read(const char *app, struct watz_record *record);

/* Follows the read of that record. Writes nothing if nothing has changed. */
TEE_Result watz_record_write(const struct watz_record *record);

/* The board supplies these two: boards/qemu/optee/records.c or boards/rpmb/records.c. */

/* Fills in the record that `record->app` names. TEE_ERROR_ITEM_NOT_FOUND only if none was stored.
 */
TEE_Result watz_board_read_record(struct watz_record *record);

/* After a failure or a power cut, the record is either the old one or the new one. */
TEE_Result watz_board_write_record(const struct watz_record *record);

#endif
