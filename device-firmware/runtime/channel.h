/* One attested exchange with a verifier, relayed through the door. The calls go in this order. */
#ifndef WATZ_RUNTIME_CHANNEL_H
#define WATZ_RUNTIME_CHANNEL_H

#include "wire/attester.h"
#include "wire/manifest.h"

struct watz_channel {
    struct watz_attester attester;
    bool has_exchange;
    uint32_t exchange;
    char host[WATZ_HOST_MAX + 1];
    bool wants_head_only; /* set before the request, it spares the network the records */
    uint64_t asked_at;    /* on the monotonic clock */
    bool is_with_fleet;   /* the peer holds one of the fleet's verifier keys */
    bool size_is_known;
    struct watz_secret_head head;
};

/* WATZ_TOO_MANY if all of the door's exchanges are in use. Close the channel whatever comes. */
watz_code watz_channel_open(struct watz_channel *channel, struct watz_bytes host,
                            const struct watz_keys *trusted);

/* Whether evidence with this anchor would answer the channel's handshake. */
bool watz_channel_awaits(const struct watz_channel *channel, struct watz_bytes anchor);

watz_code watz_channel_request(struct watz_channel *channel, struct watz_bytes secret_name,
                               struct watz_bytes evidence);

/* Receives the verdict, and takes up its lease. After WATZ_OK, `head` tells of the secret. */
watz_code watz_channel_receive_head(struct watz_channel *channel);

/* All of the above, with the fleet's verifier. The caller has checked `asked`. */
watz_code watz_channel_attest(struct watz_channel *channel, struct watz_bytes asked,
                              bool wants_head_only);

/* The bytes of the secret in the next record; 0 at its end, and also after a failure. */
size_t watz_channel_record_size(const struct watz_channel *channel);
watz_code watz_channel_receive_record(struct watz_channel *channel, uint8_t *text);

/*
 * The head, unless it has come, and all records. Gives the secret's size with WATZ_OK, and with
 * WATZ_SHORT_BUFFER, after which it can be called again. Any other failure leaves no part of the
 * secret in `buffer`.
 */
watz_code watz_channel_receive(struct watz_channel *channel, uint8_t *buffer, size_t capacity,
                               size_t *size);

void watz_channel_close(struct watz_channel *channel);

/* An exchange of its own: the time that the fleet's verifier signs for a fresh nonce. */
watz_code watz_channel_ask_time(uint64_t *nanoseconds);

#endif
