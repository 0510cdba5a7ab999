/* Makes every call of the library. test_libraries.py expects the same output in each language. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>
#include <watz.h>

static void must(int32_t code)
{
    if (code != WATZ_OK) {
        printf("failed: %s\n", watz_code_slug(code));
        exit(1);
    }
}

static uint32_t checksum(uint32_t sum, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sum = sum * 31 + bytes[i];
    return sum;
}

static void secrets(void)
{
    watz_secret_data data;
    watz_secret secret;
    uint8_t piece[1000];
    uint32_t size, sum = 0, version = 0;

    /* More than can be open at once. */
    for (int i = 0; i < 5; i++) {
        must(watz_secret_fetch("empty", &data));
        watz_secret_free(&data);
    }
    must(watz_secret_fetch("model", &data));
    printf("whole %zu %u %u\n", data.size, data.version, checksum(0, data.bytes, data.size));
    watz_secret_free(&data);

    must(watz_secret_open("model", &secret));
    do {
        must(watz_secret_read(&secret, piece, sizeof(piece), &size));
        sum = checksum(sum, piece, size);
    } while (size);
    printf("pieces %llu %u %u\n", secret.size, secret.version, sum);
    must(watz_secret_close(&secret));

    must(watz_secret_version("model", &version));
    printf("version %u\n", version);
    printf("refused %s\n", watz_code_slug(watz_secret_fetch("withheld", &data)));
    watz_secret_free(&data);
    printf("refused %s\n", watz_code_slug(watz_secret_fetch("unlisted", &data)));
}

static void attestation(void)
{
    uint8_t anchor[WASI_RA_ANCHOR_SIZE], bytes[WATZ_QUOTE_MAX], key[32] = {1};
    uint32_t size = sizeof(bytes);
    wasi_ra_context context;
    wasi_ra_quote quote;

    printf("refused %s\n", watz_code_slug(wasi_ra_net_handshake("", key, 32, key, 32, anchor,
                                                                sizeof(anchor), &context)));
    must(wasi_ra_net_handshake("", NULL, 0, NULL, 0, anchor, sizeof(anchor), &context));
    must(wasi_ra_collect_quote(anchor, sizeof(anchor), &quote));
    must(wasi_ra_net_send_quote(context, quote));
    must(wasi_ra_net_receive_data(context, bytes, &size));
    printf("channel %.*s\n", (int)size, bytes);
    must(wasi_ra_dispose_quote(quote));
    must(wasi_ra_net_dispose(context));

    for (int i = 0; i < 5; i++)
        must(watz_quote("a peer's nonce", 14, bytes, sizeof(bytes), &size));
    printf("quote ");
    for (uint32_t i = 0; i < size; i++)
        printf("%02x", bytes[i]);
    printf("\nrefused %s\n", watz_code_slug(watz_quote("short", 5, bytes, sizeof(bytes), &size)));
}

static void print_from(const char *label, int fd)
{
    char text[64] = "";

    must(read(fd, text, sizeof(text) - 1) < 0);
    printf("%s %s\n", label, text);
}

static void descriptors(const char *address)
{
    const int listener = watz_listen(address), client = watz_connect(address, 0);

    must(listener < 0 || client < 0 || write(client, "ping", 4) != 4);
    print_from("socket", accept(listener, NULL, NULL));
    print_from("stream", watz_stream_open("sensor", 0));
    printf("errno %d\n", watz_stream_open("unlisted", 0) < 0 ? errno : 0);
}

int main(int argc, char **argv)
{
    static const char large[16385];
    uint64_t nanoseconds = 0;

    secrets();
    attestation();
    descriptors(argv[argc - 1]);
    must(watz_health(1));
    must(watz_publish(large, sizeof(large) - 1));
    printf("refused %s\n", watz_code_slug(watz_publish(large, sizeof(large))));
    must(watz_verified_time(&nanoseconds));
    printf("time %llu\n", nanoseconds / 1000000000);
    return 0;
}
