#include "runtime/admission.h"

#include "runtime/app.h"
#include "runtime/door.h"
#include "runtime/lease.h"
#include "runtime/port_storage.h"
#include "runtime/wasi/files.h"
#include "wire/door_storage.h"

#define SEALED_SIZE sizeof((struct watz_door_key){0}.sealed)

_Static_assert(SEALED_SIZE == WATZ_GCM_NONCE_SIZE + WATZ_GCM_KEY_SIZE + WATZ_GCM_TAG_SIZE,
               "the door carries a sealed key");

static watz_code call_with_key(enum watz_door_storage_type type, struct watz_door_key *key,
                               struct watz_bytes *reply)
{
    key->sequence = watz_app()->launch.sequence;
    key->oldest_sequence = watz_app()->launch.oldest_sequence;
    memcpy(watz_door_payload(), key, sizeof(*key));
    return watz_door_call((struct watz_door_header){type, 0, 0, sizeof(*key)}, SEALED_SIZE, reply);
}

static bool load_key(uint8_t code_key[WATZ_GCM_KEY_SIZE])
{
    uint8_t sealing_key[WATZ_GCM_KEY_SIZE];
    struct watz_door_key wanted = {0};
    struct watz_bytes reply;
    const bool is_open = call_with_key(WATZ_DOOR_LOAD_KEY, &wanted, &reply) == WATZ_OK &&
                         reply.size == SEALED_SIZE &&
                         watz_port_sealing_key(sealing_key) == WATZ_OK &&
                         watz_gcm_open(sealing_key, reply.data,
                                       WATZ_BYTES(reply.data + WATZ_GCM_NONCE_SIZE,
                                                  reply.size - WATZ_GCM_NONCE_SIZE),
                                       code_key) == WATZ_OK;

    watz_wipe(sealing_key, sizeof(sealing_key));
    return is_open;
}

/* A launch that could not start offline must not come to be confirmed. */
static void store_key(const uint8_t code_key[WATZ_GCM_KEY_SIZE])
{
    uint8_t sealing_key[WATZ_GCM_KEY_SIZE];
    struct watz_door_key key = {0};
    watz_code code;

    if ((code = watz_port_sealing_key(sealing_key)) == WATZ_OK &&
        (code = watz_random(key.sealed, WATZ_GCM_NONCE_SIZE)) == WATZ_OK)
        code = watz_gcm_seal(sealing_key, key.sealed, WATZ_BYTES(code_key, WATZ_GCM_KEY_SIZE),
                             key.sealed + WATZ_GCM_NONCE_SIZE);
    watz_wipe(sealing_key, sizeof(sealing_key));
    if (code == WATZ_OK)
        code = call_with_key(WATZ_DOOR_STORE_KEY, &key, NULL);
    if (code != WATZ_OK)
        watz_door_exit(code == WATZ_DOOR_STORAGE_FULL ? WATZ_DISK_FULL : WATZ_FAILED, 0,
                       "the release's sealed key could not be stored");
}

bool watz_admit(bool must_attest, uint8_t code_key[WATZ_GCM_KEY_SIZE])
{
    const bool lacks_key = watz_app()->manifest.confidential && !load_key(code_key);

    /* First, as emptying the volume lifts its lease. */
    watz_files_check_generation();

    const bool has_expired = !must_attest && !lacks_key && !watz_lease_pay();
    if (!must_attest && !lacks_key && !has_expired)
        return false;

    const watz_code code = watz_lease_attest(lacks_key ? code_key : NULL);
    if (code != WATZ_OK)
        watz_door_exit(has_expired && code == WATZ_UNREACHABLE ? WATZ_LEASE_EXPIRED : code, 0, "");
    if (lacks_key)
        store_key(code_key);
    return true;
}
