#include "check.h"

#include <wasi_ra.h>
#include <watz.h>

/*
 * Takes a name and the size of each read. Byte N of the secret must be N % 251. Prints the last
 * result, the version, the stated size and the bytes that came.
 */
static void receive(char **arguments)
{
    static uint8_t buffer[100000], pattern[sizeof(buffer) + 251];
    const uint32_t capacity = (uint32_t)strtoul(arguments[1], NULL, 10);
    watz_secret secret = {0};
    watz_code code = watz_secret_open(arguments[0], &secret);
    uint32_t total = 0, size;

    for (size_t i = 0; i < sizeof(pattern); i++)
        pattern[i] = (uint8_t)(i % 251);
    if (code == WATZ_OK) {
        while ((code = watz_secret_read(&secret, buffer, capacity, &size)) == WATZ_OK && size) {
            uint8_t difference = 0;

            CHECK(size <= capacity);
            for (uint32_t i = 0, start = total % 251; i < size; i++)
                difference |= buffer[i] ^ pattern[start + i];
            CHECK(difference == 0);
            total += size;
        }
        CHECK(watz_secret_read(&secret, buffer, capacity, &size) == code && size == 0);
        CHECK(watz_secret_close(&secret) == WATZ_OK);
    }
    printf("%s %u %llu %u\n", watz_code_slug(code), secret.version, secret.size, total);
}

static void misuse(char **name)
{
    uint8_t byte, anchor[WASI_RA_ANCHOR_SIZE];
    watz_secret secrets[5] = {0};
    wasi_ra_context context;
    uint32_t size, version;

    CHECK(watz_secret_read(&secrets[0], &byte, 1, &size) == WATZ_BAD_CONTEXT);
    CHECK(watz_secret_open(*name, OUTSIDE) == WATZ_BAD_POINTER);
    CHECK(watz_secret_version(*name, OUTSIDE) == WATZ_BAD_POINTER);
    CHECK(watz_secret_version("unlisted", &size) == WATZ_NOT_IN_MANIFEST);
    CHECK(watz_secret_version(*name, &version) == WATZ_OK);
    for (int i = 0; i < 4; i++)
        CHECK(watz_secret_open(*name, &secrets[i]) == WATZ_OK);
    CHECK(secrets[0].version == version);
    CHECK(watz_secret_version(*name, &version) == WATZ_TOO_MANY);
    CHECK(watz_secret_open(*name, &secrets[4]) == WATZ_TOO_MANY);
    CHECK(wasi_ra_net_handshake("", NULL, 0, NULL, 0, anchor, 32, &context) == WATZ_TOO_MANY);
    CHECK(watz_secret_read(&secrets[0], OUTSIDE, 32, &size) == WATZ_BAD_POINTER);
    CHECK(watz_secret_read(&secrets[0], &byte, 0, &size) == WATZ_BAD_ARGUMENT);
    for (int turn = 0; turn < 8; turn++)
        CHECK(watz_secret_read(&secrets[turn % 4], &byte, 1, &size) == WATZ_OK && byte == turn / 4);

    CHECK(watz_secret_close(&secrets[1]) == WATZ_OK);
    CHECK(wasi_ra_net_handshake("", NULL, 0, NULL, 0, anchor, 32, &context) == WATZ_OK);
    CHECK(watz_secret_open(*name, &secrets[4]) == WATZ_TOO_MANY);
    CHECK(wasi_ra_net_dispose(context) == WATZ_OK);
    CHECK(watz_secret_open(*name, &secrets[4]) == WATZ_OK);
    CHECK(watz_secret_read(&secrets[1], &byte, 1, &size) == WATZ_BAD_CONTEXT);
    CHECK(watz_secret_close(&secrets[1]) == WATZ_BAD_CONTEXT);
}

MAIN(CASE(receive), CASE(misuse))
