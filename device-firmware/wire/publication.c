#include "wire/publication.h"

#include "wire/writer.h"

watz_code watz_publisher_open(struct watz_publisher *publisher,
                              const uint8_t recipient[WATZ_POINT_SIZE])
{
    const struct watz_bytes anchor_parts[] = {watz_text("WATZ1 publish"),
                                              {publisher->point, WATZ_POINT_SIZE},
                                              {recipient, WATZ_POINT_SIZE}};
    uint8_t scalar[WATZ_SCALAR_SIZE];
    uint8_t shared[WATZ_SCALAR_SIZE];
    watz_code code;

    publisher->next_number = 0;
    if ((code = watz_cose_key_id(recipient, publisher->recipient_id)) == WATZ_OK &&
        (code = watz_p256_generate(scalar, publisher->point)) == WATZ_OK &&
        (code = watz_sha256(anchor_parts, 3, publisher->anchor)) == WATZ_OK &&
        (code = watz_p256_ecdh(scalar, recipient, shared)) == WATZ_OK)
        code = watz_hkdf_sha256(
            WATZ_BYTES(shared, sizeof(shared)), WATZ_BYTES(publisher->anchor, WATZ_DIGEST_SIZE),
            watz_text("WATZ1 publish key"), publisher->key, sizeof(publisher->key));
    watz_wipe(scalar, sizeof(scalar));
    watz_wipe(shared, sizeof(shared));
    return code;
}

watz_code watz_publisher_write(struct watz_publisher *publisher, struct watz_bytes evidence,
                               struct watz_bytes data, uint8_t out[WATZ_PUBLICATION_MAX],
                               size_t *size)
{
    struct watz_writer writer = watz_writer(out, WATZ_PUBLICATION_MAX);
    uint8_t nonce[WATZ_GCM_NONCE_SIZE];
    size_t head_size = 0;

    if (data.size > WATZ_PUBLISHED_MAX || evidence.size > WATZ_EVIDENCE_MAX)
        return WATZ_TOO_LARGE;
    watz_write_versioned(&writer, 6);
    watz_write_bytes(&writer, WATZ_BYTES(publisher->recipient_id, WATZ_COSE_KEY_ID_SIZE));
    watz_write_bytes(&writer, WATZ_BYTES(publisher->point, WATZ_POINT_SIZE));
    watz_write_bytes(&writer, evidence);
    watz_write_uint(&writer, publisher->next_number);
    watz_write_bytes_head(&writer, data.size + WATZ_GCM_TAG_SIZE);
    watz_counted_nonce(publisher->next_number++, nonce);

    const watz_code code = watz_write_end(&writer, &head_size);
    *size = head_size + data.size + WATZ_GCM_TAG_SIZE;
    return code == WATZ_OK ? watz_gcm_seal(publisher->key, nonce, data, out + head_size) : code;
}
