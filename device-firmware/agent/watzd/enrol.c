#include "agent/watzd/enrol.h"

#include "agent/files.h"
#include "agent/watzd/store.h"
#include "agent/watzd/transport_key.h"
#include "door/https.h"
#include "wire/enrolment.h"

#include <err.h>

#define ANSWER_MAX 32768U
#define REQUEST_MAX (CERTIFICATE_REQUEST_MAX + WATZ_EVIDENCE_MAX + 64U)

struct attempt {
    const struct settings *settings;
    struct watz_https https;
    struct watz_bytes answer;
    uint8_t buffer[ANSWER_MAX + 1];
};

static watz_code post(struct attempt *attempt, const char *path, struct watz_bytes body)
{
    struct watz_exchange *exchange;
    watz_code code =
        watz_https_post(&attempt->https, attempt->settings->verifier, path, body, &exchange);

    attempt->answer = WATZ_BYTES(attempt->buffer, 0);
    if (code == WATZ_OK)
        code = watz_https_read(exchange, attempt->buffer, sizeof(attempt->buffer),
                               &attempt->answer.size);
    watz_https_end(exchange);
    return attempt->answer.size > ANSWER_MAX ? WATZ_TOO_LARGE : code;
}

static watz_code answer_challenge(struct attempt *attempt, const char *device_id)
{
    uint8_t nonce[WATZ_ENROL_NONCE_SIZE];
    uint8_t anchor[WATZ_DIGEST_SIZE];
    uint8_t request_buffer[CERTIFICATE_REQUEST_MAX];
    uint8_t evidence_buffer[WATZ_EVIDENCE_MAX];
    uint8_t body_buffer[REQUEST_MAX];
    struct watz_bytes request, evidence = {evidence_buffer, 0}, body = {body_buffer, 0};
    watz_code code = watz_enrol_read_challenge(attempt->answer, nonce);

    if (code != WATZ_OK)
        return code;
    if (!transport_key_request(device_id, request_buffer, &request))
        return WATZ_FAILED;
    if ((code = watz_enrol_anchor(nonce, request, anchor)) != WATZ_OK ||
        (code = tee_platform_evidence(anchor, evidence_buffer, &evidence.size)) != WATZ_OK ||
        (code = watz_enrol_write_request(nonce, request, evidence, body_buffer, sizeof(body_buffer),
                                         &body.size)) != WATZ_OK)
        return code;
    return post(attempt, "/v1/enrol", body);
}

static watz_code read_answer(struct watz_bytes answer, struct watz_enrolment *enrolment)
{
    watz_code code = watz_enrol_read_answer(answer, enrolment);

    if (code == WATZ_OK &&
        (enrolment->broker_host.size == 0 || enrolment->broker_host.size > WATZ_HOST_MAX))
        return WATZ_MALFORMED;
    return code;
}

static watz_code save(struct watz_bytes answer)
{
    struct watz_enrolment enrolment;
    watz_code code = read_answer(answer, &enrolment);

    if (code != WATZ_OK)
        return code;
    /* libmosquitto takes certificates only as files. The answer goes last, as it means "enrolled".
     */
    if (file_write(CERTIFICATE_FILE, enrolment.certificate) &&
        file_write(BROKER_AUTHORITY_FILE, enrolment.broker_authority) &&
        file_write(ENROLMENT_FILE, answer))
        return WATZ_OK;
    warn("cannot store the enrolment");
    return WATZ_FAILED;
}

watz_code enrol(const struct settings *settings, const char *device_id, watz_code previous)
{
    struct attempt attempt = {
        .settings = settings,
        .https = {.authority = settings->authority, .stop_fd = -1, .proxy = &settings->proxy},
    };
    watz_code code;

    if ((code = post(&attempt, "/v1/enrol/challenge", watz_text(""))) == WATZ_OK &&
        (code = answer_challenge(&attempt, device_id)) == WATZ_OK)
        code = save(attempt.answer);
    watz_https_close(&attempt.https);

    const char *cause = attempt.https.problem[0] ? attempt.https.problem : tee_problem();
    if (code == WATZ_OK)
        warnx("enrolled");
    else if (code != previous)
        warnx("not enrolled: %s: %s%s%s", watz_code_slug(code), watz_code_meaning(code),
              cause[0] ? " " : "", cause);
    return code;
}

bool enrolled_address(struct broker_address *address)
{
    struct watz_enrolment enrolment;
    struct watz_bytes answer;
    bool found = file_read(ENROLMENT_FILE, ANSWER_MAX, &answer) &&
                 read_answer(answer, &enrolment) == WATZ_OK;

    if (found) {
        *address = (struct broker_address){.port = enrolment.broker_port};
        memcpy(address->host, enrolment.broker_host.data, enrolment.broker_host.size);
    }
    file_free(answer);
    return found;
}
