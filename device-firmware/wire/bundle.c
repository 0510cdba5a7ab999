#include "wire/bundle.h"

static watz_code split(struct watz_bytes file, struct watz_bytes *header, struct watz_bytes *aot)
{
    struct watz_reader reader = watz_reader(file);

    if (file.size > WATZ_BUNDLE_MAX)
        return WATZ_TOO_LARGE;
    watz_read_versioned(&reader, 3);
    *header = watz_read_bytes(&reader, 0, SIZE_MAX);
    *aot = watz_read_bytes(&reader, 0, SIZE_MAX);

    watz_code code = watz_read_end(&reader);
    return code == WATZ_OK && header->size > WATZ_BUNDLE_HEADER_MAX ? WATZ_TOO_LARGE : code;
}

static watz_code read_header(struct watz_bytes payload, struct watz_bundle *bundle)
{
    struct watz_reader reader = watz_reader(payload);
    watz_code code;

    watz_read_versioned(&reader, 5);
    bundle->target = watz_read_text(&reader, 0, SIZE_MAX);
    struct watz_bytes manifest = watz_read_bytes(&reader, 0, SIZE_MAX);
    bundle->wasm_hash = watz_read_fixed(&reader, WATZ_DIGEST_SIZE);
    bundle->aot_hash = watz_read_fixed(&reader, WATZ_DIGEST_SIZE);
    if ((code = watz_read_end(&reader)) != WATZ_OK ||
        (code = watz_manifest_read(manifest, &bundle->manifest)) != WATZ_OK)
        return code;

    const struct watz_bytes parts[] = {{bundle->wasm_hash, WATZ_DIGEST_SIZE}, manifest};
    return watz_sha256(parts, 2, bundle->release);
}

watz_code watz_bundle_verify(struct watz_bytes file, const struct watz_keys *release_keys,
                             const char *target, struct watz_bundle *bundle)
{
    uint8_t aot_hash[WATZ_DIGEST_SIZE];
    struct watz_bytes header, payload;
    struct watz_bundle found;
    watz_code code;

    if ((code = split(file, &header, &found.aot)) != WATZ_OK ||
        (code = watz_cose_verify(header, "application/watz-bundle", release_keys, &payload)) !=
            WATZ_OK ||
        (code = read_header(payload, &found)) != WATZ_OK)
        return code;
    if (!watz_bytes_equal(found.target, watz_text(target)))
        return WATZ_WRONG_TARGET;
    if ((code = watz_sha256(&found.aot, 1, aot_hash)) != WATZ_OK)
        return code;
    if (memcmp(aot_hash, found.aot_hash, sizeof(aot_hash)) != 0)
        return WATZ_CODE_ALTERED;
    *bundle = found;
    return WATZ_OK;
}

watz_code watz_bundle_peek(struct watz_bytes file, struct watz_bundle *untrusted)
{
    struct watz_reader reader = watz_reader(file);
    struct watz_bytes payload;

    *untrusted = (struct watz_bundle){0};
    watz_read_versioned(&reader, 3);

    const watz_code code =
        watz_cose_peek(watz_read_bytes(&reader, 0, WATZ_BUNDLE_HEADER_MAX), &payload);
    return code == WATZ_OK ? read_header(payload, untrusted) : code;
}
