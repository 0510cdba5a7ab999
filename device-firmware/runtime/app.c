#include "runtime/app.h"

#include "runtime/clock.h"
#include "runtime/engine.h"
#include "runtime/linear_memory.h"
#include "runtime/port.h"

static struct watz_app app;

const struct watz_app *watz_app(void)
{
    return &app;
}

/* Moves `bytes` to memory that lasts, and that Linux cannot change. */
static watz_code keep(struct watz_bytes *bytes, size_t limit)
{
    if (bytes->size > limit)
        return WATZ_TOO_LARGE;

    uint8_t *copy = watz_port_reallocate(NULL, bytes->size + 1);
    if (!copy)
        return WATZ_OUT_OF_MEMORY;
    if (bytes->size)
        memcpy(copy, bytes->data, bytes->size);
    bytes->data = copy;
    return WATZ_OK;
}

static watz_code keep_lists(struct watz_manifest *manifest)
{
    struct watz_list *const lists[] = {&manifest->secrets, &manifest->verifiers, &manifest->connect,
                                       &manifest->listen, &manifest->streams};
    watz_code code = WATZ_OK;

    for (size_t i = 0; i < sizeof(lists) / sizeof(lists[0]) && code == WATZ_OK; i++)
        code = keep(&lists[i]->encoded, SIZE_MAX);
    return code;
}

static watz_code verify_launch(const struct watz_start *start,
                               const uint8_t fleet_root[WATZ_POINT_SIZE])
{
    struct watz_bytes key_list = start->key_list;
    struct watz_bytes launch = start->launch;
    watz_code code;

    if ((code = keep(&key_list, WATZ_KEY_LIST_MAX)) != WATZ_OK ||
        (code = keep(&launch, WATZ_LAUNCH_MAX)) != WATZ_OK ||
        (code = watz_key_list_verify(key_list, fleet_root, &app.keys)) != WATZ_OK)
        return code;
    return watz_launch_verify(launch, &app.keys.release, &app.launch);
}

static struct watz_identity identity_of(const struct watz_bundle *bundle)
{
    struct watz_identity identity = {.launch_sequence = app.launch.sequence};

    memcpy(identity.app, app.launch.app.data, app.launch.app.size);
    memcpy(identity.release, bundle->release, WATZ_DIGEST_SIZE);
    memcpy(identity.wasm_hash, bundle->wasm_hash, WATZ_DIGEST_SIZE);
    memcpy(identity.aot_hash, bundle->aot_hash, WATZ_DIGEST_SIZE);
    memcpy(identity.launch_hash, app.launch.hash, WATZ_DIGEST_SIZE);
    return identity;
}

/* Deep recursion, as in Go's own tests, needs megabytes, which small apps must not pay for. */
static size_t stack_size_of(const struct watz_manifest *manifest)
{
    const size_t mebibytes = manifest->memory >> 20;

    return (mebibytes > 16 ? mebibytes : 16) * 32 * 1024;
}

static watz_code load_and_seal(uint8_t *file, size_t size,
                               const uint8_t device_id[WATZ_DEVICE_ID_SIZE])
{
    struct watz_bundle bundle;
    struct watz_bytes code_pages;
    watz_code code;

    if ((code = watz_bundle_verify(WATZ_BYTES(file, size), &app.keys.release, watz_port_target,
                                   &bundle)) != WATZ_OK ||
        (code = watz_launch_allows(&app.launch, device_id, bundle.release)) != WATZ_OK)
        return code;

    const struct watz_identity identity = identity_of(&bundle);
    app.manifest = bundle.manifest;
    if ((code = keep_lists(&app.manifest)) != WATZ_OK)
        return code;
    if (!watz_memory_reserve(app.manifest.memory))
        return WATZ_OUT_OF_MEMORY;

    /* WAMR's loader takes the file to be aligned. This overwrites the header. */
    memmove(file, bundle.aot.data, bundle.aot.size);
    if ((code = watz_engine_load(file, bundle.aot.size, &code_pages)) != WATZ_OK)
        return code;
    return watz_port_seal(&identity, code_pages, stack_size_of(&app.manifest), watz_engine_run);
}

static watz_code start_from_copy(struct watz_bytes bundle,
                                 const uint8_t device_id[WATZ_DEVICE_ID_SIZE])
{
    if (bundle.size == 0)
        return WATZ_MALFORMED;
    if (bundle.size > WATZ_BUNDLE_MAX)
        return WATZ_TOO_LARGE;

    uint8_t *copy = watz_port_map(bundle.size);
    if (!copy)
        return WATZ_OUT_OF_MEMORY;
    memcpy(copy, bundle.data, bundle.size);

    const watz_code code = load_and_seal(copy, bundle.size, device_id);
    watz_port_unmap(copy, bundle.size);
    return code;
}

watz_code watz_app_start(const struct watz_start *start)
{
    static bool attempted;
    uint8_t attestation_key[WATZ_POINT_SIZE];
    uint8_t fleet_root[WATZ_POINT_SIZE];
    uint8_t device_id[WATZ_DEVICE_ID_SIZE];
    watz_code code;

    if (attempted)
        return WATZ_ALREADY_SEALED;
    attempted = true;
    watz_wall_clock_set(start->wall_clock_ns);

    if ((code = watz_port_keys(attestation_key, fleet_root)) != WATZ_OK ||
        (code = watz_device_id(attestation_key, device_id)) != WATZ_OK ||
        (code = verify_launch(start, fleet_root)) != WATZ_OK)
        return code;
    return start_from_copy(start->bundle, device_id);
}
