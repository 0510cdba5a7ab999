#include "wire/evidence.h"

#include "wire/writer.h"

/* Every field at its longest comes to less. */
#define PAYLOAD_MAX 608U
#define UEID_RANDOM 0x01
#define PLATFORM_CLAIMS 12U

enum claim {
    NONCE = 10,
    UEID = 256,
    OEM_BOOT = 262,
    PROFILE = 265,
    KIND = -70001,
    ATTESTATION_KEY = -70002,
    BOARD = -70003,
    EMULATED = -70004,
    MEMORY_PROTECTED = -70005,
    FIRMWARE_VERSION = -70006,
    OPTEE_HASH = -70007,
    TA_HASH = -70008,
    IDENTITY = -70009,
};

static bool fits_format(const struct watz_evidence *evidence)
{
    if (evidence->anchor.size < WATZ_ANCHOR_MIN || evidence->anchor.size > WATZ_ANCHOR_MAX ||
        !memchr(evidence->platform->board, '\0', sizeof(evidence->platform->board)))
        return false;
    if (evidence->kind == WATZ_EVIDENCE_PLATFORM)
        return !evidence->identity;
    return evidence->kind > WATZ_EVIDENCE_PLATFORM && evidence->kind <= WATZ_EVIDENCE_PUBLISHER &&
           evidence->identity && watz_is_app_name(watz_identity_app(evidence->identity));
}

/* Writes a key; the value follows through the returned writer. */
static struct watz_writer *claim(struct watz_writer *writer, enum claim key)
{
    watz_write_int(writer, key);
    return writer;
}

static void write_digest(struct watz_writer *writer, const uint8_t digest[WATZ_DIGEST_SIZE])
{
    watz_write_bytes(writer, WATZ_BYTES(digest, WATZ_DIGEST_SIZE));
}

static void write_identity(struct watz_writer *writer, const struct watz_identity *identity,
                           uint64_t reset_count)
{
    watz_write_array(writer, 7);
    watz_write_text(writer, watz_identity_app(identity));
    write_digest(writer, identity->release);
    write_digest(writer, identity->wasm_hash);
    write_digest(writer, identity->aot_hash);
    write_digest(writer, identity->launch_hash);
    watz_write_uint(writer, identity->launch_sequence);
    watz_write_uint(writer, reset_count);
}

static void write_claims(struct watz_writer *writer, const struct watz_evidence *evidence,
                         struct watz_bytes ueid, const uint8_t *key)
{
    const struct watz_platform *platform = evidence->platform;

    watz_write_map(writer, PLATFORM_CLAIMS + (evidence->identity ? 1 : 0));
    watz_write_bytes(claim(writer, NONCE), evidence->anchor);
    watz_write_bytes(claim(writer, UEID), ueid);
    watz_write_bool(claim(writer, OEM_BOOT), platform->secure_boot);
    watz_write_text(claim(writer, PROFILE), watz_text("urn:watz:evidence:1"));
    watz_write_uint(claim(writer, KIND), evidence->kind);
    watz_write_bytes(claim(writer, ATTESTATION_KEY), WATZ_BYTES(key, WATZ_POINT_SIZE));
    watz_write_text(claim(writer, BOARD), watz_text(platform->board));
    watz_write_bool(claim(writer, EMULATED), platform->emulated);
    watz_write_bool(claim(writer, MEMORY_PROTECTED), platform->memory_protected);
    watz_write_uint(claim(writer, FIRMWARE_VERSION), platform->firmware_version);
    write_digest(claim(writer, OPTEE_HASH), platform->optee_hash);
    write_digest(claim(writer, TA_HASH), platform->ta_hash);
    if (evidence->identity)
        write_identity(claim(writer, IDENTITY), evidence->identity, evidence->reset_count);
}

watz_code watz_evidence_write(const struct watz_evidence *evidence,
                              const struct watz_signer *signer, uint8_t *out, size_t capacity,
                              size_t *size)
{
    uint8_t ueid[1 + WATZ_DEVICE_ID_SIZE] = {UEID_RANDOM};
    uint8_t buffer[PAYLOAD_MAX];
    struct watz_writer writer = watz_writer(buffer, sizeof(buffer));
    struct watz_bytes payload = {buffer, 0};
    watz_code code;

    if (!fits_format(evidence))
        return WATZ_BAD_ARGUMENT;
    if ((code = watz_device_id(signer->point, ueid + 1)) != WATZ_OK)
        return code;
    write_claims(&writer, evidence, WATZ_BYTES(ueid, sizeof(ueid)), signer->point);
    if ((code = watz_write_end(&writer, &payload.size)) != WATZ_OK)
        return code;
    return watz_cose_sign("application/eat+cwt", payload, signer, out, capacity, size);
}
