#include "runtime/secrets.h"

#include "runtime/app.h"
#include "runtime/channel.h"
#include "runtime/linear_memory.h"
#include "runtime/port.h"
#include "wire/door.h"

/* As watz.h has it: the handle, the version and the size. */
#define DESCRIPTION_SIZE 16U

static struct secret {
    uint32_t handle;   /* 0 while it is free */
    watz_code failure; /* it stays, so that a cut secret never reads as ended */
    struct watz_channel channel;
    uint8_t *record; /* for reads that are smaller than a record */
    size_t taken, held;
} secrets[WATZ_DOOR_EXCHANGES];

static struct secret *find(uint32_t handle)
{
    for (size_t i = 0; i < WATZ_DOOR_EXCHANGES; i++)
        if (secrets[i].handle == handle)
            return &secrets[i];
    return NULL;
}

watz_code watz_secret_open(WATZ_CALLER, uint32_t name_at, uint32_t name_size, uint32_t secret_at)
{
    static uint32_t last_handle;
    const struct watz_bytes name = {watz_app_bytes(name_at, name_size), name_size};
    uint8_t *description = watz_app_bytes(secret_at, DESCRIPTION_SIZE);
    struct secret *secret = find(0);

    if (!name.data || !description)
        return WATZ_BAD_POINTER;
    if (!watz_list_contains(watz_app()->manifest.secrets, name))
        return WATZ_NOT_IN_MANIFEST;
    if (!secret)
        return WATZ_TOO_MANY;

    const watz_code code = watz_channel_attest(&secret->channel, name, false);
    if (code != WATZ_OK) {
        watz_channel_close(&secret->channel);
        return code;
    }
    secret->handle = last_handle = last_handle % UINT32_MAX + 1;
    watz_store32(description, secret->handle);
    watz_store32(description + 4, secret->channel.head.version);
    watz_store64(description + 8, secret->channel.head.size);
    return WATZ_OK;
}

watz_code watz_secret_version(WATZ_CALLER, uint32_t name_at, uint32_t name_size,
                              uint32_t version_at)
{
    const struct watz_bytes name = {watz_app_bytes(name_at, name_size), name_size};
    uint8_t *version = watz_app_bytes(version_at, sizeof(uint32_t));
    struct watz_channel channel;

    if (!name.data || !version)
        return WATZ_BAD_POINTER;
    if (!watz_list_contains(watz_app()->manifest.secrets, name))
        return WATZ_NOT_IN_MANIFEST;

    const watz_code code = watz_channel_attest(&channel, name, true);
    if (code == WATZ_OK)
        watz_store32(version, channel.head.version);
    watz_channel_close(&channel);
    return code;
}

static watz_code read_piece(struct secret *secret, uint8_t *buffer, size_t capacity, size_t *size)
{
    const size_t next = watz_channel_record_size(&secret->channel);

    if (secret->taken == secret->held) {
        if (next <= capacity) {
            *size = next;
            return secret->failure =
                       next ? watz_channel_receive_record(&secret->channel, buffer) : WATZ_OK;
        }
        /* No later record is larger. */
        if (!secret->record && !(secret->record = watz_port_reallocate(NULL, next)))
            return WATZ_OUT_OF_MEMORY;
        if ((secret->failure = watz_channel_receive_record(&secret->channel, secret->record)))
            return secret->failure;
        secret->taken = 0;
        secret->held = next;
    }
    *size = secret->held - secret->taken < capacity ? secret->held - secret->taken : capacity;
    memcpy(buffer, secret->record + secret->taken, *size);
    watz_wipe(secret->record + secret->taken, *size);
    secret->taken += *size;
    return WATZ_OK;
}

watz_code watz_secret_read(WATZ_CALLER, uint32_t handle, uint32_t buffer_at, uint32_t capacity,
                           uint32_t size_at)
{
    uint8_t *buffer = watz_app_bytes(buffer_at, capacity);
    uint8_t *size_out = watz_app_bytes(size_at, sizeof(uint32_t));
    struct secret *secret = handle ? find(handle) : NULL;
    size_t size = 0;

    if (!buffer || !size_out)
        return WATZ_BAD_POINTER;
    if (!secret)
        return WATZ_BAD_CONTEXT;
    /* A size of 0 means the end, and nothing else. */
    if (capacity == 0)
        return WATZ_BAD_ARGUMENT;

    const watz_code code =
        secret->failure ? secret->failure : read_piece(secret, buffer, capacity, &size);
    watz_store32(size_out, code == WATZ_OK ? (uint32_t)size : 0);
    return code;
}

watz_code watz_secret_close(WATZ_CALLER, uint32_t handle)
{
    struct secret *secret = handle ? find(handle) : NULL;

    if (!secret)
        return WATZ_BAD_CONTEXT;
    if (secret->record)
        watz_wipe(secret->record, secret->held);
    watz_port_free(secret->record);
    watz_channel_close(&secret->channel);
    *secret = (struct secret){0};
    return WATZ_OK;
}
