/*
 * WASI-RA for a native build of the app. The secret is standard input.
 * FAIL_AT names the call that returns the code in FAIL_WITH.
 */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wasi_ra.h>

#define CONTEXT 7
#define QUOTE 9
#define ANCHOR_BYTE 0xa5

static int open_handles;
static int quote_sent;

static int32_t outcome(const char *call)
{
    const char *failing = getenv("FAIL_AT");
    const char *code = getenv("FAIL_WITH");

    return failing && code && !strcmp(failing, call) ? (int32_t)strtol(code, NULL, 10) : WATZ_OK;
}

__attribute__((destructor)) static void check_all_disposed(void)
{
    assert(open_handles == 0);
}

int32_t wasi_ra_net_handshake(const char *host, const uint8_t *key_x, uint32_t key_x_size,
                              const uint8_t *key_y, uint32_t key_y_size, uint8_t *anchor,
                              uint32_t anchor_size, wasi_ra_context *context)
{
    assert(!*host && !key_x && !key_x_size && !key_y && !key_y_size && anchor_size == 32);
    memset(anchor, ANCHOR_BYTE, anchor_size);
    *context = CONTEXT;
    open_handles += outcome("handshake") == WATZ_OK;
    return outcome("handshake");
}

int32_t wasi_ra_collect_quote(const uint8_t *anchor, uint32_t anchor_size, wasi_ra_quote *quote)
{
    assert(anchor_size == 32 && anchor[0] == ANCHOR_BYTE && anchor[31] == ANCHOR_BYTE);
    *quote = QUOTE;
    open_handles += outcome("collect") == WATZ_OK;
    return outcome("collect");
}

int32_t wasi_ra_net_send_quote(wasi_ra_context context, wasi_ra_quote quote)
{
    assert(context == CONTEXT && quote == QUOTE);
    quote_sent = outcome("send") == WATZ_OK;
    return outcome("send");
}

int32_t wasi_ra_net_receive_data(wasi_ra_context context, void *buffer, uint32_t *size)
{
    static uint8_t secret[1 << 16];
    static size_t length;
    uint32_t capacity = *size;

    assert(context == CONTEXT && quote_sent);
    if (outcome("receive") != WATZ_OK)
        return outcome("receive");
    length += fread(secret + length, 1, sizeof(secret) - length, stdin);
    *size = (uint32_t)length;
    if (length > capacity)
        return WATZ_SHORT_BUFFER;
    memcpy(buffer, secret, length);
    return WATZ_OK;
}

int32_t wasi_ra_dispose_quote(wasi_ra_quote quote)
{
    assert(quote == QUOTE);
    open_handles--;
    return WATZ_OK;
}

int32_t wasi_ra_net_dispose(wasi_ra_context context)
{
    assert(context == CONTEXT);
    open_handles--;
    return WATZ_OK;
}
