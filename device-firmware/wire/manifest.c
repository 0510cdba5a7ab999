#include "wire/manifest.h"

#include "wire/identity.h"

#define SECRETS_MAX 16U
#define VERIFIERS_MAX 8U
#define PEERS_MAX 16U
#define STREAMS_MAX 16U
#define SECONDS_MAX 86400U
#define SCHEME_SIZE (sizeof("tcp://") - 1)

static void read_name(struct watz_reader *reader)
{
    watz_read_require(reader, watz_is_name(watz_read_text(reader, 1, WATZ_NAME_MAX)));
}

static void read_verifier(struct watz_reader *reader)
{
    watz_read_text(reader, 1, WATZ_HOST_MAX);
}

static void read_address(struct watz_reader *reader)
{
    const struct watz_bytes text = watz_read_text(reader, SCHEME_SIZE + 1, WATZ_ADDRESS_MAX);

    watz_read_require(reader, text.size && (memcmp(text.data, "tcp://", SCHEME_SIZE) == 0 ||
                                            memcmp(text.data, "udp://", SCHEME_SIZE) == 0));
    for (size_t i = 0; i < text.size; i++)
        watz_read_require(reader, text.data[i] > ' ' && text.data[i] <= '~');
}

static uint32_t read_seconds(struct watz_reader *reader)
{
    const uint64_t seconds = watz_read_uint(reader);

    watz_read_require(reader, seconds <= SECONDS_MAX);
    return (uint32_t)seconds;
}

static void read_health(struct watz_reader *reader, struct watz_health *health)
{
    watz_read_array(reader, 3, 3);
    health->period = read_seconds(reader);
    health->interval = read_seconds(reader);
    health->timeout = read_seconds(reader);
    watz_read_require(reader, health->period < health->timeout);
}

watz_code watz_manifest_read(struct watz_bytes encoded, struct watz_manifest *manifest)
{
    struct watz_reader reader = watz_reader(encoded);
    struct watz_manifest found;

    watz_read_map(&reader, 10);
    watz_expect_text(&reader, "memory");
    found.memory = watz_read_uint(&reader);
    watz_read_require(&reader,
                      found.memory % WATZ_WASM_PAGE_SIZE == 0 && found.memory <= WATZ_MEMORY_MAX);
    watz_expect_text(&reader, "secrets");
    found.secrets = watz_read_list(&reader, 0, SECRETS_MAX, read_name);
    watz_expect_text(&reader, "verifiers");
    found.verifiers = watz_read_list(&reader, 0, VERIFIERS_MAX, read_verifier);
    watz_expect_text(&reader, "storage");
    found.storage = watz_read_uint(&reader);
    watz_read_require(&reader, found.storage <= WATZ_STORAGE_MAX);
    watz_expect_text(&reader, "cpu");
    found.cpu = watz_read_uint(&reader);
    watz_read_require(&reader, found.cpu >= 1 && found.cpu <= WATZ_WHOLE_CPU);
    watz_expect_text(&reader, "connect");
    found.connect = watz_read_list(&reader, 0, PEERS_MAX, read_address);
    watz_expect_text(&reader, "listen");
    found.listen = watz_read_list(&reader, 0, WATZ_LISTENERS_MAX, read_address);
    watz_expect_text(&reader, "streams");
    found.streams = watz_read_list(&reader, 0, STREAMS_MAX, read_name);
    watz_expect_text(&reader, "confidential");
    found.confidential = watz_read_bool(&reader);
    watz_expect_text(&reader, "health");
    read_health(&reader, &found.health);

    watz_code code = watz_read_end(&reader);
    if (code == WATZ_OK)
        *manifest = found;
    return code;
}
