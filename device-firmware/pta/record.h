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
    uint64_t version_floor;
    uint64_t launch_sequence;
    uint64_t key_list_serial; /* in the board's own record alone */
    uint8_t spare[104];
};

static_assert(sizeof(struct watz_record) == 240);

/*
 * The board supplies these two: boards/qemu/optee/records.c or boards/rpmb/records.c. They may run
 * at the same time, but never for the same app.
 */

/* Fills in the record that `record->app` names. TEE_ERROR_ITEM_NOT_FOUND only if none was stored.
 */
TEE_Result watz_board_read_record(struct watz_record *record);

/* After a failure or a power cut, the record is either the old one or the new one. */
TEE_Result watz_board_write_record(const struct watz_record *record);

#endif
