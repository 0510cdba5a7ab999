#include "wire/key_list.h"

#include "wire/reader.h"

static void read_keys(struct watz_reader *reader, struct watz_keys *keys)
{
    keys->count = watz_read_array(reader, 1, WATZ_KEYS_MAX);
    for (size_t i = 0; i < keys->count; i++)
        keys->points[i] = watz_read_fixed(reader, WATZ_POINT_SIZE);
}

static watz_code check_keys(const struct watz_keys *keys)
{
    watz_code code = WATZ_OK;

    for (size_t i = 0; i < keys->count && code == WATZ_OK; i++)
        code = watz_p256_check(keys->points[i]);
    return code;
}

watz_code watz_key_list_verify(struct watz_bytes document,
                               const uint8_t fleet_root[WATZ_POINT_SIZE],
                               struct watz_key_list *list)
{
    const struct watz_keys root = {{fleet_root}, 1};
    struct watz_key_list found = {0};
    struct watz_bytes payload;
    watz_code code = watz_cose_verify(document, "application/watz-keys", &root, &payload);

    if (code != WATZ_OK)
        return code;

    struct watz_reader reader = watz_reader(payload);
    watz_read_versioned(&reader, 5);
    found.serial = watz_read_uint(&reader);
    read_keys(&reader, &found.release);
    read_keys(&reader, &found.verifier);
    read_keys(&reader, &found.publish);
    if ((code = watz_read_end(&reader)) != WATZ_OK ||
        (code = check_keys(&found.release)) != WATZ_OK ||
        (code = check_keys(&found.verifier)) != WATZ_OK ||
        (code = check_keys(&found.publish)) != WATZ_OK)
        return code;
    *list = found;
    return WATZ_OK;
}
