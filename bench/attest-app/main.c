/* Attests and receives its secret as many times as its argument says. */
#include <stdio.h>
#include <stdlib.h>
#include <wasi_ra.h>

static int32_t attest(void)
{
    static uint8_t secret[4096];
    uint32_t size = sizeof(secret);
    uint8_t anchor[WASI_RA_ANCHOR_SIZE];
    wasi_ra_context context;
    wasi_ra_quote quote;
    int32_t code;

    if ((code = wasi_ra_net_handshake("", NULL, 0, NULL, 0, anchor, sizeof(anchor), &context)) ||
        (code = wasi_ra_collect_quote(anchor, sizeof(anchor), &quote)) ||
        (code = wasi_ra_net_send_quote(context, quote)) ||
        (code = wasi_ra_net_receive_data(context, secret, &size)) ||
        (code = wasi_ra_dispose_quote(quote)))
        return code;
    return wasi_ra_net_dispose(context);
}

int main(int argc, char **argv)
{
    int32_t code = argc == 2 ? WATZ_OK : WATZ_BAD_ARGUMENT;

    for (long left = argc == 2 ? strtol(argv[1], NULL, 10) : 0; left > 0 && code == WATZ_OK; left--)
        code = attest();
    printf("result=%d\n", code);
    return code != WATZ_OK;
}
