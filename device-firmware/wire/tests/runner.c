/*
 * Puts wire/ behind a pipe, for the Python tests. A line `FORMAT name=value…` is answered with
 * `name=value… CODE`: the values inside `input` if the board reads that format, and the `input`
 * that the values make if it writes it. The attester lives on from line to line.
 */
#include "wire/attester.h"
#include "wire/bundle.h"
#include "wire/desired.h"
#include "wire/enrolment.h"
#include "wire/key_list.h"
#include "wire/launch.h"
#include "wire/mqtt.h"
#include "wire/tests/fields.h"

#include <err.h>
#include <mbedtls/ecdsa.h>
#include <stdio.h>
#include <stdlib.h>

static struct watz_attester attester;
static uint8_t out[WATZ_RECORD_TEXT_MAX];
static size_t out_size;

static watz_code written(watz_code code)
{
    if (code == WATZ_OK)
        print_field("input", WATZ_BYTES(out, out_size));
    return code;
}

static struct watz_keys keys_in(const char *name)
{
    struct watz_keys keys = {.count = field_count(name)};

    for (size_t i = 0; i < keys.count && i < WATZ_KEYS_MAX; i++)
        keys.points[i] = field_at(name, i).data;
    return keys;
}

static void print_keys(const char *name, const struct watz_keys *keys)
{
    for (size_t i = 0; i < keys->count; i++)
        print_field(name, WATZ_BYTES(keys->points[i], WATZ_POINT_SIZE));
}

static watz_code key_list(void)
{
    struct watz_key_list list;
    watz_code code = watz_key_list_verify(field("input"), field("signer").data, &list);

    if (code != WATZ_OK)
        return code;
    print_number("serial", list.serial);
    print_keys("release_key", &list.release);
    print_keys("verifier_key", &list.verifier);
    print_keys("publish_key", &list.publish);
    return WATZ_OK;
}

static watz_code manifest(void)
{
    struct watz_manifest found;
    watz_code code = watz_manifest_read(field("input"), &found);

    if (code != WATZ_OK)
        return code;
    print_number("memory", found.memory);
    print_list("secret", found.secrets);
    print_list("verifier", found.verifiers);
    print_number("storage", found.storage);
    print_number("cpu", found.cpu);
    print_list("connect", found.connect);
    print_list("listen", found.listen);
    print_list("stream", found.streams);
    print_number("confidential", found.confidential);
    print_number("health", found.health.period);
    print_number("health", found.health.interval);
    print_number("health", found.health.timeout);
    return WATZ_OK;
}

static watz_code bundle(void)
{
    const struct watz_keys keys = keys_in("signer");
    struct watz_bundle found;
    watz_code code = watz_bundle_verify(field("input"), &keys, WATZ_BOARD_TARGET, &found);

    if (code != WATZ_OK)
        return code;
    print_digest("wasm_hash", found.wasm_hash);
    print_digest("aot_hash", found.aot_hash);
    print_field("aot", found.aot);
    print_digest("release", found.release);
    return WATZ_OK;
}

static watz_code launch(void)
{
    const struct watz_keys keys = keys_in("signer");
    struct watz_launch found;
    watz_code code = watz_launch_verify(field("input"), &keys, &found);

    if (code == WATZ_OK && field_count("on_device"))
        code = watz_launch_allows(&found, field("on_device").data, field("with_release").data);
    if (code != WATZ_OK)
        return code;
    print_field("device_id", WATZ_BYTES(found.device_id, WATZ_DEVICE_ID_SIZE));
    print_field("app", found.app);
    print_number("sequence", found.sequence);
    print_digest("release", found.release);
    print_list("argument", found.arguments);
    print_list("environment", found.environment);
    print_number("volume_generation", found.volume_generation);
    print_number("version", found.version);
    print_number("minimum_version", found.minimum_version);
    print_number("oldest_sequence", found.oldest_sequence);
    print_digest("launch_hash", found.hash);
    return WATZ_OK;
}

static watz_code desired_state(void)
{
    const struct watz_keys keys = keys_in("signer");
    struct watz_desired found;
    watz_code code = watz_desired_verify(field("input"), &keys, &found);

    if (code != WATZ_OK)
        return code;
    print_field("device_id", WATZ_BYTES(found.device_id, WATZ_DEVICE_ID_SIZE));
    print_number("sequence", found.sequence);
    for (size_t i = 0; i < found.count; i++) {
        print_field("app", found.apps[i].name);
        print_field("launch", found.apps[i].launch);
        print_digest("release", found.apps[i].release);
        print_digest("bundle_hash", found.apps[i].bundle_hash);
        print_number("bundle_size", found.apps[i].bundle_size);
        print_number("run", found.apps[i].run);
    }
    return WATZ_OK;
}

static int draw(void *unused, unsigned char *bytes, size_t size)
{
    (void)unused;
    return (int)watz_random(bytes, size);
}

static watz_code sign(void *scalar, const uint8_t digest[WATZ_DIGEST_SIZE],
                      uint8_t signature[WATZ_SIGNATURE_SIZE])
{
    mbedtls_ecp_group group;
    mbedtls_mpi d, r, s;

    mbedtls_ecp_group_init(&group);
    mbedtls_mpi_init(&d);
    mbedtls_mpi_init(&r);
    mbedtls_mpi_init(&s);

    bool failed = mbedtls_ecp_group_load(&group, MBEDTLS_ECP_DP_SECP256R1) ||
                  mbedtls_mpi_read_binary(&d, scalar, WATZ_SCALAR_SIZE) ||
                  mbedtls_ecdsa_sign_det_ext(&group, &r, &s, &d, digest, WATZ_DIGEST_SIZE,
                                             MBEDTLS_MD_SHA256, draw, NULL) ||
                  mbedtls_mpi_write_binary(&r, signature, WATZ_SCALAR_SIZE) ||
                  mbedtls_mpi_write_binary(&s, signature + WATZ_SCALAR_SIZE, WATZ_SCALAR_SIZE);
    mbedtls_mpi_free(&s);
    mbedtls_mpi_free(&r);
    mbedtls_mpi_free(&d);
    mbedtls_ecp_group_free(&group);
    return failed ? WATZ_FAILED : WATZ_OK;
}

static struct watz_identity read_identity(void)
{
    struct watz_identity identity = {.launch_sequence = number("launch_sequence")};

    field_copy("app", identity.app, sizeof(identity.app));
    field_copy("release", identity.release, WATZ_DIGEST_SIZE);
    field_copy("wasm_hash", identity.wasm_hash, WATZ_DIGEST_SIZE);
    field_copy("aot_hash", identity.aot_hash, WATZ_DIGEST_SIZE);
    field_copy("launch_hash", identity.launch_hash, WATZ_DIGEST_SIZE);
    return identity;
}

static watz_code evidence(void)
{
    const struct watz_signer signer = {field("key").data, sign,
                                       (void *)field("attestation_private").data};
    struct watz_identity identity;
    struct watz_platform platform = {
        .secure_boot = number("secure_boot"),
        .emulated = number("emulated"),
        .memory_protected = number("protected"),
        .firmware_version = number("version"),
    };
    struct watz_evidence claims = {
        .kind = (enum watz_evidence_kind)number("kind"),
        .anchor = field("anchor"),
        .platform = &platform,
    };

    field_copy("board", platform.board, sizeof(platform.board));
    field_copy("optee_hash", platform.optee_hash, WATZ_DIGEST_SIZE);
    field_copy("ta_hash", platform.ta_hash, WATZ_DIGEST_SIZE);
    if (field_count("app")) {
        identity = read_identity();
        claims.identity = &identity;
        claims.reset_count = number("reset_count");
    }
    return written(watz_evidence_write(&claims, &signer, out,
                                       field_count("room") ? number("room") : WATZ_EVIDENCE_MAX,
                                       &out_size));
}

static watz_code msg0(void)
{
    out_size = WATZ_MSG0_SIZE;
    return written(watz_attester_write_msg0(&attester, out));
}

static watz_code msg1(void)
{
    const struct watz_keys keys = keys_in("trusted");

    if (field_count("attester_private")) {
        attester = (struct watz_attester){.step = WATZ_ATTESTER_MSG1};
        field_copy("attester_private", attester.scalar, WATZ_SCALAR_SIZE);
        field_copy("attester_point", attester.point, WATZ_POINT_SIZE);
    }

    watz_code code = watz_attester_read_msg1(&attester, field("input"), &keys);
    if (code != WATZ_OK)
        return code;
    print_field("session", WATZ_BYTES(attester.session, WATZ_SESSION_SIZE));
    print_digest("anchor", attester.anchor);
    print_field("up", WATZ_BYTES(attester.up, WATZ_GCM_KEY_SIZE));
    print_field("down", WATZ_BYTES(attester.down, WATZ_GCM_KEY_SIZE));
    return WATZ_OK;
}

static watz_code msg2(void)
{
    if (field_count("up")) {
        attester = (struct watz_attester){.step = WATZ_ATTESTER_MSG2};
        field_copy("up", attester.up, WATZ_GCM_KEY_SIZE);
        field_copy("session", attester.session, WATZ_SESSION_SIZE);
    }
    return written(
        watz_attester_write_msg2(&attester, field("secret"), field("evidence"), out, &out_size));
}

static struct watz_bytes take(struct watz_bytes *stream, size_t size)
{
    struct watz_bytes taken = {stream->data, size < stream->size ? size : stream->size};

    if (taken.size > 0)
        *stream = WATZ_BYTES(stream->data + taken.size, stream->size - taken.size);
    return taken;
}

/* Prints one `record` for each. Every other one is opened in place. */
static watz_code msg3(void)
{
    struct watz_bytes stream = field("input");
    struct watz_secret_head head;

    if (field_count("down")) {
        attester = (struct watz_attester){.step = WATZ_ATTESTER_HEAD, .opened = 1};
        field_copy("down", attester.down, WATZ_GCM_KEY_SIZE);
    }

    watz_code code = watz_attester_open_head(&attester, take(&stream, WATZ_MSG3_HEAD_SIZE), &head);
    while (code == WATZ_OK && watz_attester_record_size(&attester) > 0) {
        struct watz_bytes sealed = take(&stream, watz_attester_record_size(&attester));
        uint8_t *text = attester.opened % 2 ? out : (uint8_t *)sealed.data;

        if ((code = watz_attester_open_record(&attester, sealed, text)) == WATZ_OK)
            print_field("record", WATZ_BYTES(text, sealed.size - WATZ_GCM_TAG_SIZE));
        else if (code == WATZ_MESSAGE_ALTERED)
            print_field("left", WATZ_BYTES(text, sealed.size - WATZ_GCM_TAG_SIZE));
    }
    if (code == WATZ_OK)
        print_number("version", head.version);
    return code;
}

static watz_code attester_memory(void)
{
    print_field("memory", WATZ_BYTES(&attester, sizeof(attester)));
    return WATZ_OK;
}

static watz_code challenge(void)
{
    watz_code code = watz_enrol_read_challenge(field("input"), out);

    if (code == WATZ_OK)
        print_field("nonce", WATZ_BYTES(out, WATZ_ENROL_NONCE_SIZE));
    return code;
}

static watz_code enrol_request(void)
{
    watz_code code = watz_enrol_anchor(field("nonce").data, field("request"), out);

    if (code != WATZ_OK)
        return code;
    print_digest("anchor", out);
    return written(watz_enrol_write_request(field("nonce").data, field("request"),
                                            field("evidence"), out, sizeof(out), &out_size));
}

static watz_code enrolment(void)
{
    struct watz_enrolment found;
    watz_code code = watz_enrol_read_answer(field("input"), &found);

    if (code != WATZ_OK)
        return code;
    print_field("certificate", found.certificate);
    print_field("authority", found.broker_authority);
    print_field("host", found.broker_host);
    print_number("port", found.broker_port);
    return WATZ_OK;
}

static enum watz_phase phase_named(struct watz_bytes name)
{
    enum watz_phase phase = WATZ_PHASE_FETCHING;

    while (phase < WATZ_PHASE_ROLLED_BACK &&
           !watz_bytes_equal(watz_text(watz_phase_name(phase)), name))
        phase++;
    return phase;
}

static const uint8_t *unless_empty(struct watz_bytes digest)
{
    return digest.size ? digest.data : NULL;
}

static watz_code state(void)
{
    struct watz_app_state apps[WATZ_APPS_MAX];
    size_t count;

    for (count = 0; count < field_count("app") && count < WATZ_APPS_MAX; count++)
        apps[count] = (struct watz_app_state){
            .name = field_at("app", count),
            .release = field_at("release", count).data,
            .launch_sequence = number_at("launch_sequence", count),
            .phase = phase_named(field_at("phase", count)),
            .code = (watz_code)number_at("code", count),
            .exit_status = (uint32_t)number_at("exit_status", count),
            .detail = field_at("detail", count),
            .actual_sequence = number_at("actual_sequence", count),
            .actual_release = unless_empty(field_at("actual_release", count)),
            .output = field_at("output", count),
        };

    const struct watz_state whole = {
        number("sequence"), apps, count, field("target"), number("secure_memory"),
        number("free_disk")};
    return written(watz_mqtt_write_state(&whole, out, &out_size));
}

static watz_code desired(void)
{
    struct watz_bytes keys, document;
    watz_code code = watz_mqtt_read_desired(field("input"), &keys, &document);

    if (code != WATZ_OK)
        return code;
    print_field("key_list", keys);
    print_field("desired_state", document);
    return WATZ_OK;
}

static watz_code fetch(void)
{
    const struct watz_fetch wanted = {field("bundle_hash").data, number("offset"),
                                      unless_empty(field("base"))};

    return written(watz_mqtt_write_fetch(&wanted, out, &out_size));
}

static watz_code chunk(void)
{
    struct watz_chunk found;
    watz_code code = watz_mqtt_read_chunk(field("input"), &found);

    if (code != WATZ_OK)
        return code;
    print_digest("bundle_hash", found.bundle_hash);
    print_number("offset", found.offset);
    print_field("packed", found.packed);
    print_field("base", found.base ? WATZ_BYTES(found.base, WATZ_DIGEST_SIZE) : watz_text(""));
    return WATZ_OK;
}

static watz_code log_message(void)
{
    const struct watz_log log = {field("app"), field("run").data, number("offset"),
                                 (uint32_t)number("stream"), field("data")};

    return written(watz_mqtt_write_log(&log, out, &out_size));
}

static const struct {
    const char *name;
    watz_code (*run)(void);
} formats[] = {
    {"key-list", key_list},
    {"manifest", manifest},
    {"bundle", bundle},
    {"launch", launch},
    {"desired-state", desired_state},
    {"evidence", evidence},
    {"msg0", msg0},
    {"msg1", msg1},
    {"msg2", msg2},
    {"msg3", msg3},
    {"attester", attester_memory},
    {"challenge", challenge},
    {"enrol-request", enrol_request},
    {"enrolment", enrolment},
    {"state", state},
    {"desired", desired},
    {"fetch", fetch},
    {"chunk", chunk},
    {"log", log_message},
};

static watz_code run(const char *format)
{
    for (size_t i = 0; i < sizeof(formats) / sizeof(formats[0]); i++)
        if (strcmp(formats[i].name, format) == 0)
            return formats[i].run();
    errx(EXIT_FAILURE, "unknown format %s", format);
}

int main(void)
{
    char *line = NULL;
    size_t capacity = 0;

    while (getline(&line, &capacity, stdin) > 0) {
        char *words = line;

        line[strcspn(line, "\n")] = '\0';

        const char *format = strsep(&words, " ");
        fields_open(words);
        printf("%d\n", (int)run(format));
        fflush(stdout);
        fields_close();
    }
    free(line);
    return 0;
}
