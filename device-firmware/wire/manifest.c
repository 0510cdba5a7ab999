#include "wire/manifest.h"

#include "wire/identity.h"

#define SECRETS_MAX 16U
#define VERIFIERS_MAX 8U

static void read_secret(struct watz_reader *reader)
{
    watz_read_require(reader, watz_is_name(watz_read_text(reader, 1, WATZ_NAME_MAX)));
}

static void read_verifier(struct watz_reader *reader)
{
    watz_read_text(reader, 1, WATZ_HOST_MAX);
}

watz_code watz_manifest_read(struct watz_bytes encoded, struct watz_manifest *manifest)
{
    struct watz_reader reader = watz_reader(encoded);
    struct watz_manifest found;

    watz_read_map(&reader, 3);
    watz_expect_text(&reader, "memory");
    found.memory = watz_read_uint(&reader);
    watz_read_require(&reader,
                      found.memory % WATZ_WASM_PAGE_SIZE == 0 && found.memory <= WATZ_MEMORY_MAX);
    watz_expect_text(&reader, "secrets");
    found.secrets = watz_read_list(&reader, 0, SECRETS_MAX, read_secret);
    watz_expect_text(&reader, "verifiers");
    found.verifiers = watz_read_list(&reader, 0, VERIFIERS_MAX, read_verifier);

    watz_code code = watz_read_end(&reader);
    if (code == WATZ_OK)
        *manifest = found;
    return code;
}
