#include "wire/enrolment.h"

#include "wire/reader.h"
#include "wire/writer.h"

watz_code watz_enrol_read_challenge(struct watz_bytes message, uint8_t nonce[WATZ_ENROL_NONCE_SIZE])
{
    struct watz_reader reader = watz_reader(message);

    watz_read_versioned(&reader, 2);

    const uint8_t *found = watz_read_fixed(&reader, WATZ_ENROL_NONCE_SIZE);
    watz_code code = watz_read_end(&reader);
    if (code == WATZ_OK)
        memcpy(nonce, found, WATZ_ENROL_NONCE_SIZE);
    return code;
}

watz_code watz_enrol_anchor(const uint8_t nonce[WATZ_ENROL_NONCE_SIZE], struct watz_bytes request,
                            uint8_t anchor[WATZ_DIGEST_SIZE])
{
    const struct watz_bytes parts[] = {
        watz_text("WATZ1 enrol"), {nonce, WATZ_ENROL_NONCE_SIZE}, request};

    return watz_sha256(parts, 3, anchor);
}

watz_code watz_enrol_write_request(const uint8_t nonce[WATZ_ENROL_NONCE_SIZE],
                                   struct watz_bytes request, struct watz_bytes evidence,
                                   uint8_t *out, size_t capacity, size_t *size)
{
    struct watz_writer writer = watz_writer(out, capacity);

    watz_write_versioned(&writer, 4);
    watz_write_bytes(&writer, WATZ_BYTES(nonce, WATZ_ENROL_NONCE_SIZE));
    watz_write_bytes(&writer, request);
    watz_write_bytes(&writer, evidence);
    return watz_write_end(&writer, size);
}

watz_code watz_enrol_read_answer(struct watz_bytes message, struct watz_enrolment *enrolment)
{
    struct watz_reader reader = watz_reader(message);
    struct watz_enrolment found;

    watz_read_versioned(&reader, 5);
    found.certificate = watz_read_text(&reader, 0, SIZE_MAX);
    found.broker_authority = watz_read_text(&reader, 0, SIZE_MAX);
    found.broker_host = watz_read_text(&reader, 0, SIZE_MAX);

    uint64_t port = watz_read_uint(&reader);
    watz_read_require(&reader, port > 0 && port <= UINT16_MAX);
    found.broker_port = (uint16_t)port;

    watz_code code = watz_read_end(&reader);
    if (code == WATZ_OK)
        *enrolment = found;
    return code;
}
