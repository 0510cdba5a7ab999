/* One attested exchange with a verifier, relayed through the door. The calls go in this order. */
#ifndef WATZ_RUNTIME_CHANNEL_H
#define WATZ_RUNTIME_CHANNEL_H

#include "wire/attester.h"
#include "wire/manifest.h"

struct watz_channel {
    struct watz_attester attester;
    uint32_t exchange;
    char host[WATZ_HOST_MAX + 1];
    bool size_is_known;
    uint64_t secret_size;
};

/* `exchange` is a door handle that no other open channel has. Close the channel whatever comes. */
watz_code watz_channel_open(struct watz_channel *channel, uint32_t exchange, struct watz_bytes host,
                            const struct watz_keys *trusted);

/* Whether evidence with this anchor would answer the channel's handshake. */
bool watz_channel_awaits(const struct watz_channel *channel, struct watz_bytes anchor);

watz_code watz_channel_request(struct watz_channel *channel, struct watz_bytes secret_name,
                               struct watz_bytes evidence);

/*
 * Gives the secret's size with WATZ_OK, and with WATZ_SHORT_BUFFER, after which it can be called
 * again. Any other failure leaves no part of the secret in `buffer`.
 */
watz_code watz_channel_receive(struct watz_channel *channel, uint8_t *buffer, size_t capacity,
                               size_t *size);

void watz_channel_close(struct watz_channel *channel);

#endif
