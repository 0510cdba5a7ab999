#include "wire/launch.h"

#define STRINGS_MAX 256U

static const uint8_t *find(struct watz_bytes bytes, uint8_t byte)
{
    return bytes.size ? memchr(bytes.data, byte, bytes.size) : NULL;
}

static void read_argument(struct watz_reader *reader)
{
    watz_read_require(reader, !find(watz_read_bytes(reader, 0, SIZE_MAX), '\0'));
}

static void read_variable(struct watz_reader *reader)
{
    struct watz_bytes variable = watz_read_bytes(reader, 0, SIZE_MAX);
    const uint8_t *equals = find(variable, '=');

    watz_read_require(reader, equals && equals != variable.data && !find(variable, '\0'));
}

static watz_code read_payload(struct watz_bytes payload, struct watz_launch *launch)
{
    struct watz_reader reader = watz_reader(payload);

    watz_read_versioned(&reader, 11);
    launch->device_id = watz_read_fixed(&reader, WATZ_DEVICE_ID_SIZE);
    launch->app = watz_read_text(&reader, 1, WATZ_NAME_MAX);
    watz_read_require(&reader, watz_is_app_name(launch->app));
    launch->sequence = watz_read_uint(&reader);
    launch->release = watz_read_fixed(&reader, WATZ_DIGEST_SIZE);
    launch->arguments = watz_read_list(&reader, 0, STRINGS_MAX, read_argument);
    launch->environment = watz_read_list(&reader, 0, STRINGS_MAX, read_variable);
    launch->volume_generation = watz_read_uint(&reader);
    launch->version = watz_read_uint(&reader);
    launch->minimum_version = watz_read_uint(&reader);
    launch->oldest_sequence = watz_read_uint(&reader);
    return watz_read_end(&reader);
}

watz_code watz_launch_verify(struct watz_bytes record, const struct watz_keys *release_keys,
                             struct watz_launch *launch)
{
    struct watz_launch found;
    struct watz_bytes payload;
    watz_code code;

    if (record.size > WATZ_LAUNCH_MAX)
        return WATZ_TOO_LARGE;
    if ((code = watz_cose_verify(record, "application/watz-launch", release_keys, &payload)) !=
            WATZ_OK ||
        (code = read_payload(payload, &found)) != WATZ_OK ||
        (code = watz_sha256(&payload, 1, found.hash)) != WATZ_OK)
        return code;
    *launch = found;
    return WATZ_OK;
}

watz_code watz_launch_allows(const struct watz_launch *launch,
                             const uint8_t device_id[WATZ_DEVICE_ID_SIZE],
                             const uint8_t release[WATZ_DIGEST_SIZE])
{
    if (memcmp(launch->device_id, device_id, WATZ_DEVICE_ID_SIZE) != 0)
        return WATZ_WRONG_DEVICE;
    if (memcmp(launch->release, release, WATZ_DIGEST_SIZE) != 0)
        return WATZ_RELEASE_NOT_ALLOWED;
    return WATZ_OK;
}

watz_code watz_launch_peek_app(struct watz_bytes record, struct watz_bytes *untrusted_app)
{
    struct watz_launch claimed;
    struct watz_bytes payload;
    watz_code code;

    if ((code = watz_cose_peek(record, &payload)) == WATZ_OK &&
        (code = read_payload(payload, &claimed)) == WATZ_OK)
        *untrusted_app = claimed.app;
    return code;
}
