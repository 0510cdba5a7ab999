#include "wire/cose.h"
#include "wire/reader.h"

struct sign1 {
    struct watz_bytes protected_header;
    struct watz_bytes type;
    const uint8_t *key_id;
    struct watz_bytes payload;
    const uint8_t *signature;
};

static watz_code read_type(struct watz_bytes protected_header, struct watz_bytes *type)
{
    struct watz_reader reader = watz_reader(protected_header);

    watz_read_map(&reader, 2);
    watz_expect_int(&reader, WATZ_COSE_ALGORITHM);
    watz_expect_int(&reader, WATZ_COSE_ES256);
    watz_expect_int(&reader, WATZ_COSE_CONTENT_TYPE);
    *type = watz_read_text(&reader, 0, SIZE_MAX);
    return watz_read_end(&reader);
}

static watz_code read_sign1(struct watz_bytes document, struct sign1 *sign1)
{
    struct watz_reader reader = watz_reader(document);

    watz_read_tag(&reader, WATZ_COSE_TAG);
    watz_read_array(&reader, 4, 4);
    sign1->protected_header = watz_read_bytes(&reader, 0, SIZE_MAX);
    watz_read_map(&reader, 1);
    watz_expect_int(&reader, WATZ_COSE_KEY_ID);
    sign1->key_id = watz_read_fixed(&reader, WATZ_COSE_KEY_ID_SIZE);
    sign1->payload = watz_read_bytes(&reader, 0, SIZE_MAX);
    sign1->signature = watz_read_fixed(&reader, WATZ_SIGNATURE_SIZE);

    watz_code code = watz_read_end(&reader);
    return code == WATZ_OK ? read_type(sign1->protected_header, &sign1->type) : code;
}

static watz_code find_signer(const struct watz_keys *keys, const uint8_t *key_id,
                             const uint8_t **point)
{
    for (size_t i = 0; i < keys->count; i++) {
        uint8_t candidate[WATZ_COSE_KEY_ID_SIZE];
        watz_code code = watz_cose_key_id(keys->points[i], candidate);

        if (code != WATZ_OK)
            return code;
        if (memcmp(candidate, key_id, sizeof(candidate)) == 0) {
            *point = keys->points[i];
            return WATZ_OK;
        }
    }
    return WATZ_UNKNOWN_SIGNER;
}

watz_code watz_cose_verify(struct watz_bytes document, const char *type,
                           const struct watz_keys *keys, struct watz_bytes *payload)
{
    uint8_t digest[WATZ_DIGEST_SIZE];
    const uint8_t *point = NULL;
    struct sign1 sign1;
    watz_code code = read_sign1(document, &sign1);

    if (code != WATZ_OK)
        return code;
    if (!watz_bytes_equal(sign1.type, watz_text(type)))
        return WATZ_WRONG_DOCUMENT;
    if ((code = find_signer(keys, sign1.key_id, &point)) != WATZ_OK ||
        (code = watz_cose_digest(sign1.protected_header, sign1.payload, digest)) != WATZ_OK ||
        (code = watz_p256_verify(point, digest, sign1.signature)) != WATZ_OK)
        return code;
    *payload = sign1.payload;
    return WATZ_OK;
}

watz_code watz_cose_peek(struct watz_bytes document, struct watz_bytes *untrusted_payload)
{
    struct sign1 sign1;
    watz_code code = read_sign1(document, &sign1);

    if (code == WATZ_OK)
        *untrusted_payload = sign1.payload;
    return code;
}
