/*
 * Asks for its secret with the published calls alone, and prints the last call and its result,
 * then the secret's size and checksum. usage: fetch [MODE [HOST [KEY_HEX]]]
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wasi_ra.h>

#define TRY(name, call)                                                                            \
    do {                                                                                           \
        const int32_t code = (call);                                                               \
        if (code != WATZ_OK) {                                                                     \
            printf("%s %s\n", name, watz_code_slug(code));                                         \
            return 1;                                                                              \
        }                                                                                          \
    } while (0)

static uint8_t secret[400000];

static uint32_t checksum(size_t size)
{
    uint32_t sum = 0;

    for (size_t i = 0; i < size; i++)
        sum = sum * 31 + secret[i];
    return sum;
}

static void say_if_any_is_left(void)
{
    if (checksum(sizeof(secret)) != 0)
        puts("part of the secret was left behind");
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    const char *host = argc > 2 ? argv[2] : "";
    const uint32_t key_size = argc > 3 ? WASI_RA_KEY_COORDINATE_SIZE : 0;
    uint8_t key[2 * WASI_RA_KEY_COORDINATE_SIZE], anchor[WASI_RA_ANCHOR_SIZE];
    uint32_t size = sizeof(secret);
    wasi_ra_context context;
    wasi_ra_quote quote;

    for (size_t i = 0; i < 2 * key_size; i++)
        key[i] = strtoul((char[]){argv[3][2 * i], argv[3][2 * i + 1], 0}, NULL, 16);
    TRY("handshake", wasi_ra_net_handshake(host, key, key_size, key + key_size, key_size, anchor,
                                           sizeof(anchor), &context));
    if (strcmp(mode, "own-anchor") == 0)
        anchor[0] ^= 1;
    TRY("quote", wasi_ra_collect_quote(anchor, sizeof(anchor), &quote));
    if (strcmp(mode, "other-session") == 0)
        TRY("handshake",
            wasi_ra_net_handshake("", NULL, 0, NULL, 0, anchor, sizeof(anchor), &context));
    TRY("send", wasi_ra_net_send_quote(context, quote));

    const int32_t received = wasi_ra_net_receive_data(context, secret, &size);
    if (received != WATZ_OK)
        say_if_any_is_left();
    TRY("receive", received);
    TRY("dispose", wasi_ra_dispose_quote(quote) | wasi_ra_net_dispose(context));
    printf("received %u %u\n", size, checksum(size));

    fflush(stdout);
    while (strcmp(mode, "hold") == 0)
        (void)*(volatile uint8_t *)secret;
    return 0;
}
