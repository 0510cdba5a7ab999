#include "secret.h"

#include <stdlib.h>
#include <wasi_ra.h>

static int prove(wasi_ra_context context, const uint8_t anchor[WASI_RA_ANCHOR_SIZE])
{
    wasi_ra_quote quote;
    int code = wasi_ra_collect_quote(anchor, WASI_RA_ANCHOR_SIZE, &quote);

    if (code != WATZ_OK)
        return code;
    code = wasi_ra_net_send_quote(context, quote);
    wasi_ra_dispose_quote(quote);
    return code;
}

static int receive(wasi_ra_context context, uint8_t **data, uint32_t *size)
{
    /* With no room, the call only tells the secret's size, or the refusal. */
    uint8_t none;
    int code = wasi_ra_net_receive_data(context, &none, size);

    if (code != WATZ_SHORT_BUFFER)
        return code;
    *data = malloc(*size);
    return *data ? wasi_ra_net_receive_data(context, *data, size) : WATZ_TOO_LARGE;
}

int fetch_secret(uint8_t **data, uint32_t *size)
{
    uint8_t anchor[WASI_RA_ANCHOR_SIZE];
    wasi_ra_context context;

    *data = NULL;
    *size = 0;
    /* No host and no key mean the fleet's own verifier. */
    int code = wasi_ra_net_handshake("", NULL, 0, NULL, 0, anchor, sizeof(anchor), &context);
    if (code != WATZ_OK)
        return code;
    code = prove(context, anchor);
    if (code == WATZ_OK)
        code = receive(context, data, size);
    wasi_ra_net_dispose(context);
    return code;
}
