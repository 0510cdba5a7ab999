#include "wire/cose.h"
#include "wire/writer.h"

watz_code watz_cose_key_id(const uint8_t point[WATZ_POINT_SIZE],
                           uint8_t key_id[WATZ_COSE_KEY_ID_SIZE])
{
    return watz_point_id(point, key_id, WATZ_COSE_KEY_ID_SIZE);
}

watz_code watz_cose_digest(struct watz_bytes protected_header, struct watz_bytes payload,
                           uint8_t digest[WATZ_DIGEST_SIZE])
{
    uint8_t head[WATZ_COSE_PROTECTED_MAX + 32];
    struct watz_writer writer = watz_writer(head, sizeof(head));
    struct watz_bytes parts[] = {{head, 0}, payload};

    watz_write_array(&writer, 4);
    watz_write_text(&writer, watz_text("Signature1"));
    watz_write_bytes(&writer, protected_header);
    watz_write_bytes_head(&writer, 0); /* no external data */
    watz_write_bytes_head(&writer, payload.size);

    watz_code code = watz_write_end(&writer, &parts[0].size);
    return code == WATZ_OK ? watz_sha256(parts, 2, digest) : code;
}

static watz_code write_protected(const char *type, uint8_t out[WATZ_COSE_PROTECTED_MAX],
                                 size_t *size)
{
    struct watz_writer writer = watz_writer(out, WATZ_COSE_PROTECTED_MAX);

    watz_write_map(&writer, 2);
    watz_write_int(&writer, WATZ_COSE_ALGORITHM);
    watz_write_int(&writer, WATZ_COSE_ES256);
    watz_write_int(&writer, WATZ_COSE_CONTENT_TYPE);
    watz_write_text(&writer, watz_text(type));
    return watz_write_end(&writer, size);
}

watz_code watz_cose_sign(const char *type, struct watz_bytes payload,
                         const struct watz_signer *signer, uint8_t *out, size_t capacity,
                         size_t *size)
{
    uint8_t header[WATZ_COSE_PROTECTED_MAX];
    uint8_t key_id[WATZ_COSE_KEY_ID_SIZE];
    uint8_t digest[WATZ_DIGEST_SIZE];
    uint8_t signature[WATZ_SIGNATURE_SIZE];
    struct watz_bytes protected_header = {header, 0};
    struct watz_writer writer = watz_writer(out, capacity);
    watz_code code;

    if ((code = write_protected(type, header, &protected_header.size)) != WATZ_OK ||
        (code = watz_cose_key_id(signer->point, key_id)) != WATZ_OK ||
        (code = watz_cose_digest(protected_header, payload, digest)) != WATZ_OK ||
        (code = signer->sign(signer->context, digest, signature)) != WATZ_OK)
        return code;

    watz_write_tag(&writer, WATZ_COSE_TAG);
    watz_write_array(&writer, 4);
    watz_write_bytes(&writer, protected_header);
    watz_write_map(&writer, 1);
    watz_write_int(&writer, WATZ_COSE_KEY_ID);
    watz_write_bytes(&writer, WATZ_BYTES(key_id, sizeof(key_id)));
    watz_write_bytes(&writer, payload);
    watz_write_bytes(&writer, WATZ_BYTES(signature, sizeof(signature)));
    return watz_write_end(&writer, size);
}
