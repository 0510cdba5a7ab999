#include "wire/desired.h"

#include "wire/reader.h"

static void read_app(struct watz_reader *reader, struct watz_desired_app *app)
{
    watz_read_array(reader, 6, 6);
    app->name = watz_read_text(reader, 1, WATZ_NAME_MAX);
    watz_read_require(reader, watz_is_name(app->name));
    app->launch = watz_read_bytes(reader, 0, SIZE_MAX);
    app->release = watz_read_fixed(reader, WATZ_DIGEST_SIZE);
    app->bundle_hash = watz_read_fixed(reader, WATZ_DIGEST_SIZE);
    app->bundle_size = watz_read_uint(reader);
    app->run = watz_read_bool(reader);
}

watz_code watz_desired_verify(struct watz_bytes document, const struct watz_keys *release_keys,
                              struct watz_desired *desired)
{
    struct watz_bytes payload;
    watz_code code = watz_cose_verify(document, "application/watz-desired", release_keys, &payload);

    desired->count = 0;
    if (code != WATZ_OK)
        return code;

    struct watz_reader reader = watz_reader(payload);
    watz_read_versioned(&reader, 4);
    desired->device_id = watz_read_fixed(&reader, WATZ_DEVICE_ID_SIZE);
    desired->sequence = watz_read_uint(&reader);

    size_t count = watz_read_array(&reader, 0, WATZ_APPS_MAX);
    for (size_t i = 0; i < count; i++)
        read_app(&reader, &desired->apps[i]);
    if ((code = watz_read_end(&reader)) == WATZ_OK)
        desired->count = count;
    return code;
}
