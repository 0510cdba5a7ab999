#include "wire/signed_time.h"

#include "wire/reader.h"
#include "wire/writer.h"

watz_code watz_time_write_request(const uint8_t nonce[WATZ_TIME_NONCE_SIZE],
                                  uint8_t request[WATZ_TIME_REQUEST_SIZE])
{
    struct watz_writer writer = watz_writer(request, WATZ_TIME_REQUEST_SIZE);
    size_t size;

    watz_write_versioned(&writer, 2);
    watz_write_bytes(&writer, WATZ_BYTES(nonce, WATZ_TIME_NONCE_SIZE));
    return watz_write_end(&writer, &size);
}

watz_code watz_time_verify(struct watz_bytes answer, const struct watz_keys *verifier_keys,
                           const uint8_t nonce[WATZ_TIME_NONCE_SIZE], uint64_t *nanoseconds)
{
    struct watz_bytes payload;
    watz_code code = watz_cose_verify(answer, "application/watz-time", verifier_keys, &payload);

    if (code != WATZ_OK)
        return code;

    struct watz_reader reader = watz_reader(payload);
    watz_read_versioned(&reader, 3);
    const uint8_t *answered = watz_read_fixed(&reader, WATZ_TIME_NONCE_SIZE);
    const uint64_t time = watz_read_uint(&reader);
    if ((code = watz_read_end(&reader)) != WATZ_OK)
        return code;
    if (memcmp(answered, nonce, WATZ_TIME_NONCE_SIZE) != 0)
        return WATZ_REPLAYED;
    *nanoseconds = time;
    return WATZ_OK;
}
