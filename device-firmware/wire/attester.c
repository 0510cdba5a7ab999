#include "wire/attester.h"

#include "wire/reader.h"
#include "wire/refusal.h"
#include "wire/writer.h"

#define TRANSCRIPT_PARTS 5U
/* More than all of msg2 that comes before the sealed bytes. */
#define MSG2_HEAD_ROOM 32U

struct msg1 {
    const uint8_t *session;
    const uint8_t *point;
    const uint8_t *key;
    const uint8_t *signature;
    const uint8_t *confirmation;
};

static watz_code advance(struct watz_attester *attester, watz_code code,
                         enum watz_attester_step next)
{
    if (code != WATZ_OK || next == WATZ_ATTESTER_CLOSED)
        watz_attester_close(attester);
    else
        attester->step = next;
    return code;
}

static uint64_t big_endian(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;

    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

static watz_code open_next(struct watz_attester *attester, struct watz_bytes sealed,
                           size_t expected_size, uint8_t *text)
{
    uint8_t nonce[WATZ_GCM_NONCE_SIZE];

    if (sealed.size != expected_size)
        return sealed.size < expected_size ? WATZ_STREAM_CUT : WATZ_MALFORMED;
    watz_counted_nonce(attester->opened++, nonce);
    return watz_gcm_open(attester->down, nonce, sealed, text);
}

watz_code watz_attester_write_msg0(struct watz_attester *attester, uint8_t msg0[WATZ_MSG0_SIZE])
{
    struct watz_writer writer = watz_writer(msg0, WATZ_MSG0_SIZE);
    size_t size;

    watz_attester_close(attester);

    watz_code code = watz_p256_generate(attester->scalar, attester->point);
    if (code == WATZ_OK) {
        watz_write_versioned(&writer, 3);
        watz_write_uint(&writer, 0);
        watz_write_bytes(&writer, WATZ_BYTES(attester->point, WATZ_POINT_SIZE));
        code = watz_write_end(&writer, &size);
    }
    return advance(attester, code, WATZ_ATTESTER_MSG1);
}

static watz_code parse_msg1(struct watz_bytes encoded, struct msg1 *msg1)
{
    struct watz_reader reader = watz_reader(encoded);

    watz_read_versioned(&reader, 7);
    watz_expect_int(&reader, 1);
    msg1->session = watz_read_fixed(&reader, WATZ_SESSION_SIZE);
    msg1->point = watz_read_fixed(&reader, WATZ_POINT_SIZE);
    msg1->key = watz_read_fixed(&reader, WATZ_POINT_SIZE);
    msg1->signature = watz_read_fixed(&reader, WATZ_SIGNATURE_SIZE);
    msg1->confirmation = watz_read_fixed(&reader, WATZ_GCM_TAG_SIZE);
    return watz_read_end(&reader);
}

/* Checks the verifier's signature, and sets the anchor. */
static watz_code authenticate(struct watz_attester *attester, const struct msg1 *msg1,
                              const struct watz_keys *trusted)
{
    const struct watz_bytes parts[TRANSCRIPT_PARTS + 1] = {
        watz_text("WATZ1 handshake"),       {attester->point, WATZ_POINT_SIZE},
        {msg1->session, WATZ_SESSION_SIZE}, {msg1->point, WATZ_POINT_SIZE},
        {msg1->key, WATZ_POINT_SIZE},       {msg1->signature, WATZ_SIGNATURE_SIZE},
    };
    uint8_t digest[WATZ_DIGEST_SIZE];
    watz_code code;

    if (!watz_keys_contain(trusted, msg1->key))
        return WATZ_FALSE_VERIFIER;
    if ((code = watz_sha256(parts, TRANSCRIPT_PARTS, digest)) != WATZ_OK ||
        (code = watz_p256_verify(msg1->key, digest, msg1->signature)) != WATZ_OK)
        return code == WATZ_BAD_SIGNATURE ? WATZ_FALSE_VERIFIER : code;
    return watz_sha256(parts, TRANSCRIPT_PARTS + 1, attester->anchor);
}

static watz_code derive_keys(struct watz_attester *attester, const uint8_t *verifier_point)
{
    uint8_t shared[WATZ_SCALAR_SIZE];
    uint8_t keys[2 * WATZ_GCM_KEY_SIZE] = {0};
    watz_code code = watz_p256_ecdh(attester->scalar, verifier_point, shared);

    if (code == WATZ_OK)
        code = watz_hkdf_sha256(WATZ_BYTES(shared, sizeof(shared)),
                                WATZ_BYTES(attester->anchor, WATZ_DIGEST_SIZE),
                                watz_text("WATZ1 keys"), keys, sizeof(keys));
    memcpy(attester->up, keys, WATZ_GCM_KEY_SIZE);
    memcpy(attester->down, keys + WATZ_GCM_KEY_SIZE, WATZ_GCM_KEY_SIZE);
    watz_wipe(attester->scalar, sizeof(attester->scalar));
    watz_wipe(shared, sizeof(shared));
    watz_wipe(keys, sizeof(keys));
    return code;
}

watz_code watz_attester_read_msg1(struct watz_attester *attester, struct watz_bytes msg1,
                                  const struct watz_keys *trusted)
{
    struct msg1 fields;
    uint8_t no_text[1];
    watz_code code;

    if (attester->step != WATZ_ATTESTER_MSG1)
        return WATZ_BAD_CONTEXT;
    if ((code = parse_msg1(msg1, &fields)) == WATZ_OK &&
        (code = watz_p256_check(fields.point)) == WATZ_OK &&
        (code = authenticate(attester, &fields, trusted)) == WATZ_OK &&
        (code = derive_keys(attester, fields.point)) == WATZ_OK) {
        memcpy(attester->session, fields.session, WATZ_SESSION_SIZE);
        memcpy(attester->verifier_key, fields.key, WATZ_POINT_SIZE);
        code = open_next(attester, WATZ_BYTES(fields.confirmation, WATZ_GCM_TAG_SIZE),
                         WATZ_GCM_TAG_SIZE, no_text);
    }
    return advance(attester, code, WATZ_ATTESTER_MSG2);
}

static watz_code seal_request(const struct watz_attester *attester, struct watz_bytes secret_name,
                              struct watz_bytes evidence, uint8_t *out, size_t capacity,
                              size_t *size)
{
    static const uint8_t first_nonce[WATZ_GCM_NONCE_SIZE];
    struct watz_writer writer = watz_writer(out, capacity - WATZ_GCM_TAG_SIZE);
    struct watz_bytes text = {out, 0};

    if (!watz_is_name(secret_name) && !watz_bytes_equal(secret_name, watz_text(WATZ_ASK_LAUNCH)) &&
        !watz_bytes_equal(secret_name, watz_text(WATZ_ASK_RENEWAL)))
        return WATZ_BAD_ARGUMENT;
    if (evidence.size > WATZ_EVIDENCE_MAX)
        return WATZ_TOO_LARGE;
    watz_write_array(&writer, 2);
    watz_write_text(&writer, secret_name);
    watz_write_bytes(&writer, evidence);

    watz_code code = watz_write_end(&writer, &text.size);
    *size = text.size + WATZ_GCM_TAG_SIZE;
    return code == WATZ_OK ? watz_gcm_seal(attester->up, first_nonce, text, out) : code;
}

watz_code watz_attester_write_msg2(struct watz_attester *attester, struct watz_bytes secret_name,
                                   struct watz_bytes evidence, uint8_t msg2[WATZ_MSG2_MAX],
                                   size_t *size)
{
    struct watz_writer writer = watz_writer(msg2, WATZ_MSG2_MAX);
    struct watz_bytes sealed = {msg2 + MSG2_HEAD_ROOM, 0};

    if (attester->step != WATZ_ATTESTER_MSG2)
        return WATZ_BAD_CONTEXT;

    watz_code code = seal_request(attester, secret_name, evidence, msg2 + MSG2_HEAD_ROOM,
                                  WATZ_MSG2_MAX - MSG2_HEAD_ROOM, &sealed.size);
    watz_wipe(attester->up, sizeof(attester->up));
    if (code == WATZ_OK) {
        watz_write_versioned(&writer, 4);
        watz_write_uint(&writer, 2);
        watz_write_bytes(&writer, WATZ_BYTES(attester->session, WATZ_SESSION_SIZE));
        watz_write_bytes(&writer, sealed);
        code = watz_write_end(&writer, size);
    }
    return advance(attester, code, WATZ_ATTESTER_HEAD);
}

static enum watz_attester_step step_after_record(const struct watz_attester *attester)
{
    return attester->remaining ? WATZ_ATTESTER_RECORDS : WATZ_ATTESTER_CLOSED;
}

static watz_code read_head(const uint8_t *text, struct watz_secret_head *head)
{
    uint64_t verdict = big_endian(text, 4);
    uint64_t version = big_endian(text + 4, 4);
    uint64_t lease = big_endian(text + 8, 4);
    uint64_t size = big_endian(text + 12, 4);

    if (verdict != WATZ_OK)
        return (version | lease | size) == 0 ? watz_refusal_code(verdict) : WATZ_MALFORMED;
    if (size > WATZ_SECRET_MAX)
        return WATZ_TOO_LARGE;
    *head = (struct watz_secret_head){(uint32_t)version, (uint32_t)lease, size};
    return WATZ_OK;
}

watz_code watz_attester_open_head(struct watz_attester *attester, struct watz_bytes sealed,
                                  struct watz_secret_head *head)
{
    uint8_t text[WATZ_MSG3_HEAD_SIZE - WATZ_GCM_TAG_SIZE];
    watz_code code;

    if (attester->step != WATZ_ATTESTER_HEAD)
        return WATZ_BAD_CONTEXT;
    if ((code = open_next(attester, sealed, WATZ_MSG3_HEAD_SIZE, text)) == WATZ_OK &&
        (code = read_head(text, head)) == WATZ_OK)
        attester->remaining = head->size;
    return advance(attester, code, step_after_record(attester));
}

size_t watz_attester_record_size(const struct watz_attester *attester)
{
    if (attester->step != WATZ_ATTESTER_RECORDS)
        return 0;
    if (attester->remaining > WATZ_RECORD_TEXT_MAX)
        return WATZ_RECORD_TEXT_MAX + WATZ_GCM_TAG_SIZE;
    return (size_t)attester->remaining + WATZ_GCM_TAG_SIZE;
}

watz_code watz_attester_open_record(struct watz_attester *attester, struct watz_bytes sealed,
                                    uint8_t *text)
{
    size_t size = watz_attester_record_size(attester);

    if (size == 0)
        return WATZ_BAD_CONTEXT;

    watz_code code = open_next(attester, sealed, size, text);
    attester->remaining -= size - WATZ_GCM_TAG_SIZE;
    return advance(attester, code, step_after_record(attester));
}

void watz_attester_close(struct watz_attester *attester)
{
    watz_wipe(attester, sizeof(*attester));
}
