#include "runtime/channel.h"

#include "runtime/app.h"
#include "runtime/clock.h"
#include "runtime/door.h"
#include "runtime/lease.h"
#include "runtime/port.h"
#include "wire/signed_time.h"

static bool exchange_is_used[WATZ_DOOR_EXCHANGES];

static bool take_exchange(struct watz_channel *channel)
{
    while (exchange_is_used[channel->exchange])
        if (++channel->exchange == WATZ_DOOR_EXCHANGES)
            return false;
    return channel->has_exchange = exchange_is_used[channel->exchange] = true;
}

static watz_code post(const struct watz_channel *channel, enum watz_door_step step,
                      struct watz_bytes body)
{
    const size_t host_size = strlen(channel->host) + 1;
    const struct watz_door_header request = {WATZ_DOOR_POST, channel->exchange, step,
                                             (uint32_t)(host_size + body.size)};

    memcpy(watz_door_payload(), channel->host, host_size);
    memcpy(watz_door_payload() + host_size, body.data, body.size);
    return watz_door_call(request, 0, NULL);
}

static watz_code receive(const struct watz_channel *channel, size_t size, struct watz_bytes *bytes)
{
    const struct watz_door_header request = {WATZ_DOOR_RECEIVE, channel->exchange, (uint32_t)size,
                                             0};

    return watz_door_call(request, size, bytes);
}

/* A channel whose relay failed is as dead as one whose message was refused. */
static watz_code unless_failed(struct watz_channel *channel, watz_code code)
{
    if (code != WATZ_OK)
        watz_attester_close(&channel->attester);
    return code;
}

watz_code watz_channel_open(struct watz_channel *channel, struct watz_bytes host,
                            const struct watz_keys *trusted)
{
    uint8_t msg0[WATZ_MSG0_SIZE];
    struct watz_bytes msg1;
    watz_code code;

    *channel = (struct watz_channel){.asked_at = watz_monotonic_ns()};
    if (host.size && !watz_list_contains(watz_app()->manifest.verifiers, host))
        return WATZ_NOT_IN_MANIFEST;
    memcpy(channel->host, host.data, host.size);
    if (!take_exchange(channel))
        return WATZ_TOO_MANY;

    /* One byte more than msg1 has, so that a longer answer is refused. */
    if ((code = watz_attester_write_msg0(&channel->attester, msg0)) == WATZ_OK &&
        (code = post(channel, WATZ_DOOR_STEP_HANDSHAKE, WATZ_BYTES(msg0, sizeof(msg0)))) ==
            WATZ_OK &&
        (code = receive(channel, WATZ_MSG1_SIZE + 1, &msg1)) == WATZ_OK)
        code = watz_attester_read_msg1(&channel->attester, msg1, trusted);
    channel->is_with_fleet =
        watz_keys_contain(&watz_app()->keys.verifier, channel->attester.verifier_key);
    return unless_failed(channel, code);
}

bool watz_channel_awaits(const struct watz_channel *channel, struct watz_bytes anchor)
{
    return channel->attester.step == WATZ_ATTESTER_MSG2 &&
           watz_bytes_equal(anchor, WATZ_BYTES(channel->attester.anchor, WATZ_DIGEST_SIZE));
}

static watz_code ask(struct watz_channel *channel, struct watz_bytes asked,
                     struct watz_bytes evidence)
{
    uint8_t msg2[WATZ_MSG2_MAX];
    size_t size = 0;
    const watz_code code =
        watz_attester_write_msg2(&channel->attester, asked, evidence, msg2, &size);

    if (code != WATZ_OK)
        return code;

    const enum watz_door_step step =
        channel->wants_head_only ? WATZ_DOOR_STEP_EVIDENCE_FOR_HEAD : WATZ_DOOR_STEP_EVIDENCE;
    return unless_failed(channel, post(channel, step, WATZ_BYTES(msg2, size)));
}

watz_code watz_channel_request(struct watz_channel *channel, struct watz_bytes secret_name,
                               struct watz_bytes evidence)
{
    if (!watz_list_contains(watz_app()->manifest.secrets, secret_name))
        return WATZ_NOT_IN_MANIFEST;
    return ask(channel, secret_name, evidence);
}

watz_code watz_channel_receive_head(struct watz_channel *channel)
{
    struct watz_bytes sealed;
    watz_code code;

    if (channel->attester.step != WATZ_ATTESTER_HEAD)
        return WATZ_BAD_CONTEXT;
    if ((code = receive(channel, WATZ_MSG3_HEAD_SIZE, &sealed)) == WATZ_OK)
        code = watz_attester_open_head(&channel->attester, sealed, &channel->head);
    /* Another verifier must not extend the fleet's lease, and we could not renew its own. */
    if (channel->is_with_fleet)
        watz_lease_hear(code, channel->head.lease, channel->asked_at);
    else if (code == WATZ_OK && channel->head.lease)
        code = WATZ_FALSE_VERIFIER;
    channel->size_is_known = code == WATZ_OK;
    return unless_failed(channel, code);
}

watz_code watz_channel_attest(struct watz_channel *channel, struct watz_bytes asked,
                              bool wants_head_only)
{
    uint8_t evidence[WATZ_EVIDENCE_MAX];
    size_t size = 0;
    watz_code code;

    if ((code = watz_channel_open(channel, watz_text(""), &watz_app()->keys.verifier)) != WATZ_OK)
        return code;
    channel->wants_head_only = wants_head_only;
    if ((code = watz_port_evidence(WATZ_EVIDENCE_CHANNEL,
                                   WATZ_BYTES(channel->attester.anchor, WATZ_DIGEST_SIZE), evidence,
                                   &size)) != WATZ_OK ||
        (code = ask(channel, asked, WATZ_BYTES(evidence, size))) != WATZ_OK)
        return code;
    return watz_channel_receive_head(channel);
}

size_t watz_channel_record_size(const struct watz_channel *channel)
{
    const size_t sealed_size = watz_attester_record_size(&channel->attester);

    return sealed_size ? sealed_size - WATZ_GCM_TAG_SIZE : 0;
}

watz_code watz_channel_receive_record(struct watz_channel *channel, uint8_t *text)
{
    struct watz_bytes sealed;
    watz_code code = receive(channel, watz_attester_record_size(&channel->attester), &sealed);

    if (code == WATZ_OK)
        code = watz_attester_open_record(&channel->attester, sealed, text);
    return unless_failed(channel, code);
}

static watz_code receive_records(struct watz_channel *channel, uint8_t *buffer)
{
    for (size_t done = 0, size; (size = watz_channel_record_size(channel)) != 0; done += size) {
        const watz_code code = watz_channel_receive_record(channel, buffer + done);

        if (code != WATZ_OK) {
            watz_wipe(buffer, done);
            return code;
        }
    }
    return WATZ_OK;
}

watz_code watz_channel_receive(struct watz_channel *channel, uint8_t *buffer, size_t capacity,
                               size_t *size)
{
    const watz_code code = channel->size_is_known ? WATZ_OK : watz_channel_receive_head(channel);

    if (code != WATZ_OK)
        return code;
    *size = channel->head.size;
    if (*size > capacity)
        return WATZ_SHORT_BUFFER;
    channel->size_is_known = false;
    return receive_records(channel, buffer);
}

void watz_channel_close(struct watz_channel *channel)
{
    const struct watz_door_header request = {WATZ_DOOR_CLOSE, channel->exchange, 0, 0};
    const bool had_exchange = channel->has_exchange;

    watz_wipe(channel, sizeof(*channel));
    if (had_exchange) {
        exchange_is_used[request.handle] = false;
        watz_door_call(request, 0, NULL);
    }
}

watz_code watz_channel_ask_time(uint64_t *nanoseconds)
{
    uint8_t nonce[WATZ_TIME_NONCE_SIZE];
    uint8_t request[WATZ_TIME_REQUEST_SIZE];
    struct watz_channel channel = {0};
    struct watz_bytes answer;
    watz_code code;

    if (!take_exchange(&channel))
        return WATZ_TOO_MANY;
    if ((code = watz_random(nonce, sizeof(nonce))) == WATZ_OK &&
        (code = watz_time_write_request(nonce, request)) == WATZ_OK &&
        (code = post(&channel, WATZ_DOOR_STEP_TIME, WATZ_BYTES(request, sizeof(request)))) ==
            WATZ_OK &&
        (code = receive(&channel, WATZ_SIGNED_TIME_MAX, &answer)) == WATZ_OK)
        code = watz_time_verify(answer, &watz_app()->keys.verifier, nonce, nanoseconds);
    watz_channel_close(&channel);
    return code;
}
