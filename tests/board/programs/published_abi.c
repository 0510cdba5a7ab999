/* Declares the published WASI-RA calls itself, and includes no header of the SDK. */
#include <stdint.h>
#include <stdio.h>

int wasi_ra_net_handshake(const char *host, const void *x, uint32_t x_size, const void *y,
                          uint32_t y_size, void *anchor, uint32_t anchor_size, uint32_t *context);
int wasi_ra_collect_quote(const void *anchor, uint32_t anchor_size, uint32_t *quote);
int wasi_ra_net_send_quote(uint32_t context, uint32_t quote);
int wasi_ra_net_receive_data(uint32_t context, void *buffer, uint32_t *size);
int wasi_ra_net_dispose_quote(uint32_t quote);
int wasi_ra_net_dispose(uint32_t context);

int main(void)
{
    char anchor[32], secret[64];
    uint32_t context, quote, size = sizeof(secret);
    int code;

    if ((code = wasi_ra_net_handshake("", NULL, 0, NULL, 0, anchor, sizeof(anchor), &context)) ||
        (code = wasi_ra_collect_quote(anchor, sizeof(anchor), &quote)) ||
        (code = wasi_ra_net_send_quote(context, quote)) ||
        (code = wasi_ra_net_receive_data(context, secret, &size)) ||
        (code = wasi_ra_net_dispose_quote(quote)) || (code = wasi_ra_net_dispose(context)))
        return code;
    fwrite(secret, 1, size, stdout);
    return 0;
}
