#include "runtime/app.h"

#include "runtime/admission.h"
#include "runtime/clock.h"
#include "runtime/door.h"
#include "runtime/engine.h"
#include "runtime/linear_memory.h"
#include "runtime/port.h"

static struct watz_app app;
static uint8_t device_id[WATZ_DEVICE_ID_SIZE];
static bool must_attest;

/* Of the bundle, in secure memory, until its code is loaded. */
static struct {
    uint8_t *pages;
    size_t size;
    struct watz_bytes aot;
} file;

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

/* An instance has one attempt, so that nothing of a refused one is left for the next. */
static watz_code verify_launch(struct watz_bytes key_list, struct watz_bytes launch)
{
    static bool attempted;
    uint8_t attestation_key[WATZ_POINT_SIZE];
    uint8_t fleet_root[WATZ_POINT_SIZE];
    watz_code code;

    if (attempted)
        return WATZ_ALREADY_SEALED;
    attempted = true;
    if ((code = watz_port_keys(attestation_key, fleet_root)) != WATZ_OK ||
        (code = watz_device_id(attestation_key, device_id)) != WATZ_OK ||
        (code = keep(&key_list, WATZ_KEY_LIST_MAX)) != WATZ_OK ||
        (code = keep(&launch, WATZ_LAUNCH_MAX)) != WATZ_OK ||
        (code = watz_key_list_verify(key_list, fleet_root, &app.keys)) != WATZ_OK)
        return code;
    return watz_launch_verify(launch, &app.keys.release, &app.launch);
}

static struct watz_launch_terms terms_of_launch(void)
{
    struct watz_launch_terms terms = {
        .key_list_serial = app.keys.serial,
        .own = {app.launch.version, app.launch.sequence},
        .least = {app.launch.minimum_version, app.launch.oldest_sequence},
    };

    memcpy(terms.app, app.launch.app.data, app.launch.app.size);
    return terms;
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

static watz_code decrypt_code(const uint8_t key[WATZ_GCM_KEY_SIZE])
{
    const struct watz_bytes sealed = {file.aot.data + WATZ_GCM_NONCE_SIZE,
                                      file.aot.size - WATZ_GCM_NONCE_SIZE};
    uint8_t *pages = watz_port_map(sealed.size);

    if (!pages)
        return WATZ_OUT_OF_MEMORY;

    const watz_code code = watz_gcm_open(key, file.aot.data, sealed, pages);
    watz_port_unmap(file.pages, file.size);
    file.pages = pages;
    file.size = sealed.size;
    file.aot = WATZ_BYTES(pages, sealed.size - WATZ_GCM_TAG_SIZE);
    return code;
}

static watz_code load_code(void)
{
    struct watz_bytes code_pages;

    /* WAMR's loader takes the file to be aligned. This overwrites the header. */
    memmove(file.pages, file.aot.data, file.aot.size);

    const watz_code code = watz_engine_load(file.pages, file.aot.size, &code_pages);
    watz_port_unmap(file.pages, file.size);
    return code == WATZ_OK ? watz_port_seal_code(code_pages) : code;
}

/* On the app's stack, as attesting needs the door. */
static _Noreturn void admit_and_run(void)
{
    uint8_t key[WATZ_GCM_KEY_SIZE];
    const bool has_attested = watz_admit(must_attest, key);
    watz_code code = WATZ_OK;

    if (app.manifest.confidential && (code = decrypt_code(key)) == WATZ_OK)
        code = load_code();
    watz_wipe(key, sizeof(key));
    if (code != WATZ_OK)
        watz_door_exit(code, 0, "");
    watz_door_call((struct watz_door_header){WATZ_DOOR_STARTED, 0, has_attested, 0}, 0, NULL);
    watz_engine_run();
}

static watz_code verify_and_seal(void)
{
    const struct watz_launch_terms terms = terms_of_launch();
    struct watz_bundle bundle;
    watz_code code;

    if ((code = watz_bundle_verify(WATZ_BYTES(file.pages, file.size), &app.keys.release,
                                   watz_port_target, &bundle)) != WATZ_OK ||
        (code = watz_launch_allows(&app.launch, device_id, bundle.release)) != WATZ_OK)
        return code;
    if (bundle.manifest.confidential && bundle.aot.size < WATZ_GCM_NONCE_SIZE + WATZ_GCM_TAG_SIZE)
        return WATZ_MALFORMED;

    const struct watz_identity identity = identity_of(&bundle);
    file.aot = bundle.aot;
    app.manifest = bundle.manifest;
    if ((code = keep_lists(&app.manifest)) != WATZ_OK)
        return code;
    if (!watz_memory_reserve(app.manifest.memory))
        return WATZ_OUT_OF_MEMORY;
    return watz_port_seal(&identity, &terms, stack_size_of(&app.manifest), admit_and_run);
}

watz_code watz_app_start(const struct watz_start *start)
{
    watz_code code = verify_launch(start->key_list, start->launch);

    if (code != WATZ_OK)
        return code;
    watz_wall_clock_set(start->wall_clock_ns);
    must_attest = start->must_attest;

    file.size = start->bundle.size;
    if (file.size == 0)
        return WATZ_MALFORMED;
    if (file.size > WATZ_BUNDLE_MAX)
        return WATZ_TOO_LARGE;
    if (!(file.pages = watz_port_map(file.size)))
        return WATZ_OUT_OF_MEMORY;
    memcpy(file.pages, start->bundle.data, file.size);

    if ((code = verify_and_seal()) != WATZ_OK) {
        watz_port_unmap(file.pages, file.size);
        return code;
    }
    return app.manifest.confidential ? WATZ_OK : load_code();
}

watz_code watz_app_note_launch(struct watz_bytes key_list, struct watz_bytes launch)
{
    watz_code code;

    if ((code = verify_launch(key_list, launch)) != WATZ_OK ||
        (code = watz_launch_allows(&app.launch, device_id, app.launch.release)) != WATZ_OK)
        return code;

    const struct watz_launch_terms terms = terms_of_launch();
    code = watz_port_note_launch(&terms);
    return code == WATZ_VERSION_WITHDRAWN || code == WATZ_LAUNCH_TOO_OLD ? WATZ_OK : code;
}
