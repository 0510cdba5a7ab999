#include "pta/floors.h"

#include <string.h>

/* No app can have this name. */
#define BOARD_RECORD "_board"

static TEE_Result raise_key_list(uint64_t serial)
{
    struct watz_record record;
    const TEE_Result result = watz_record_read(BOARD_RECORD, &record);

    if (result != TEE_SUCCESS)
        return result;
    if (serial < record.key_list_serial)
        return WATZ_PTA_REFUSAL + WATZ_KEY_LIST_TOO_OLD;
    record.key_list_serial = serial;
    return watz_record_write(&record);
}

TEE_Result watz_floors_raise(const struct watz_launch_terms *terms)
{
    const struct watz_bytes app = WATZ_BYTES(terms->app, strnlen(terms->app, sizeof(terms->app)));
    struct watz_record record;
    TEE_Result result;

    if (!watz_is_app_name(app))
        return TEE_ERROR_BAD_PARAMETERS;
    /* The apps of `watz run` have no record. */
    if ((result = raise_key_list(terms->key_list_serial)) != TEE_SUCCESS || !watz_is_name(app) ||
        (result = watz_record_read(terms->app, &record)) != TEE_SUCCESS)
        return result;

    const watz_code verdict = watz_floors_apply(&record.floors, terms);
    if ((result = watz_record_write(&record)) != TEE_SUCCESS)
        return result;
    return verdict == WATZ_OK ? TEE_SUCCESS : WATZ_PTA_REFUSAL + verdict;
}
