/* The published WASI-RA calls. wasi_ra.h in the SDK documents them. */
#include "runtime/wasi_ra.h"

#include "runtime/app.h"
#include "runtime/channel.h"
#include "runtime/imports.h"
#include "runtime/linear_memory.h"
#include "runtime/port.h"
#include "wire/door.h"

#define SLOTS WATZ_DOOR_EXCHANGES
#define NO_SLOT SLOTS
#define FREE 0U
#define UNCOMPRESSED_POINT 0x04

static uint32_t context_handles[SLOTS];
static struct watz_channel contexts[SLOTS];

static uint32_t quote_handles[SLOTS];
static struct {
    uint8_t evidence[WATZ_EVIDENCE_MAX];
    size_t size;
} quotes[SLOTS];

static uint32_t slot_holding(const uint32_t handles[SLOTS], uint32_t value)
{
    uint32_t slot = 0;

    while (slot < SLOTS && handles[slot] != value)
        slot++;
    return slot;
}

static uint32_t slot_of(const uint32_t handles[SLOTS], uint32_t handle)
{
    return handle == FREE ? NO_SLOT : slot_holding(handles, handle);
}

/* Handles count up, so that one that was disposed of does not name its slot's next user. */
static void give_handle(uint32_t *slot, uint8_t *out)
{
    static uint32_t last;

    last = last == UINT32_MAX ? 1 : last + 1;
    *slot = last;
    watz_store32(out, last);
}

static enum watz_evidence_kind kind_for(struct watz_bytes anchor)
{
    for (uint32_t slot = 0; slot < SLOTS; slot++)
        if (watz_channel_awaits(&contexts[slot], anchor))
            return WATZ_EVIDENCE_CHANNEL;
    return WATZ_EVIDENCE_APP;
}

static watz_code collect_quote(WATZ_CALLER, uint32_t anchor_at, uint32_t anchor_size,
                               uint32_t handle_at)
{
    const struct watz_bytes anchor = {watz_app_bytes(anchor_at, anchor_size), anchor_size};
    uint8_t *handle = watz_app_bytes(handle_at, sizeof(uint32_t));
    const uint32_t slot = slot_holding(quote_handles, FREE);

    if (!anchor.data || !handle)
        return WATZ_BAD_POINTER;
    if (anchor_size < WATZ_ANCHOR_MIN || anchor_size > WATZ_ANCHOR_MAX)
        return WATZ_BAD_ARGUMENT;
    if (slot == NO_SLOT)
        return WATZ_TOO_MANY;

    const watz_code code =
        watz_port_evidence(kind_for(anchor), anchor, quotes[slot].evidence, &quotes[slot].size);
    if (code == WATZ_OK)
        give_handle(&quote_handles[slot], handle);
    return code;
}

static watz_code dispose_quote(WATZ_CALLER, uint32_t handle)
{
    const uint32_t slot = slot_of(quote_handles, handle);

    if (slot == NO_SLOT)
        return WATZ_BAD_QUOTE;
    quote_handles[slot] = FREE;
    return WATZ_OK;
}

watz_code watz_quote_read(WATZ_CALLER, uint32_t handle, uint32_t buffer_at, uint32_t capacity,
                          uint32_t size_at)
{
    const uint32_t slot = slot_of(quote_handles, handle);
    uint8_t *buffer = watz_app_bytes(buffer_at, capacity);
    uint8_t *size = watz_app_bytes(size_at, sizeof(uint32_t));

    if (!buffer || !size)
        return WATZ_BAD_POINTER;
    if (slot == NO_SLOT)
        return WATZ_BAD_QUOTE;
    watz_store32(size, (uint32_t)quotes[slot].size);
    if (quotes[slot].size > capacity)
        return WATZ_SHORT_BUFFER;
    memcpy(buffer, quotes[slot].evidence, quotes[slot].size);
    return WATZ_OK;
}

static watz_code read_host(uint32_t host_at, struct watz_bytes *host)
{
    for (size_t size = 0; size <= WATZ_HOST_MAX; size++) {
        *host = WATZ_BYTES(watz_app_bytes(host_at, size + 1), size);
        if (!host->data)
            return WATZ_BAD_POINTER;
        if (host->data[size] == '\0')
            return WATZ_OK;
    }
    return WATZ_BAD_ARGUMENT;
}

/* Two empty coordinates mean the fleet's verifier keys, never "any key". */
static watz_code choose_keys(struct watz_bytes x, struct watz_bytes y,
                             uint8_t point[WATZ_POINT_SIZE], struct watz_keys *trusted)
{
    if (x.size == 0 && y.size == 0) {
        *trusted = watz_app()->keys.verifier;
        return WATZ_OK;
    }
    if (!x.data || !y.data)
        return WATZ_BAD_POINTER;
    if (x.size != WATZ_SCALAR_SIZE || y.size != WATZ_SCALAR_SIZE)
        return WATZ_BAD_ARGUMENT;

    point[0] = UNCOMPRESSED_POINT;
    memcpy(point + 1, x.data, x.size);
    memcpy(point + 1 + x.size, y.data, y.size);
    *trusted = (struct watz_keys){{point}, 1};
    return watz_p256_check(point);
}

static watz_code handshake(WATZ_CALLER, uint32_t host_at, uint32_t x_at, uint32_t x_size,
                           uint32_t y_at, uint32_t y_size, uint32_t anchor_at, uint32_t anchor_size,
                           uint32_t handle_at)
{
    const struct watz_bytes x = {watz_app_bytes(x_at, x_size), x_size};
    const struct watz_bytes y = {watz_app_bytes(y_at, y_size), y_size};
    uint8_t *anchor = watz_app_bytes(anchor_at, anchor_size);
    uint8_t *handle = watz_app_bytes(handle_at, sizeof(uint32_t));
    const uint32_t slot = slot_holding(context_handles, FREE);
    uint8_t point[WATZ_POINT_SIZE];
    struct watz_keys trusted;
    struct watz_bytes host;
    watz_code code;

    if (!anchor || !handle)
        return WATZ_BAD_POINTER;
    if (anchor_size != WATZ_DIGEST_SIZE)
        return WATZ_BAD_ARGUMENT;
    if ((code = read_host(host_at, &host)) != WATZ_OK ||
        (code = choose_keys(x, y, point, &trusted)) != WATZ_OK)
        return code;
    if (slot == NO_SLOT)
        return WATZ_TOO_MANY;

    if ((code = watz_channel_open(&contexts[slot], host, &trusted)) != WATZ_OK) {
        watz_channel_close(&contexts[slot]);
        return code;
    }
    memcpy(anchor, contexts[slot].attester.anchor, WATZ_DIGEST_SIZE);
    give_handle(&context_handles[slot], handle);
    return WATZ_OK;
}

static watz_code send_quote(WATZ_CALLER, uint32_t context_handle, uint32_t quote_handle)
{
    const uint32_t context = slot_of(context_handles, context_handle);
    const uint32_t quote = slot_of(quote_handles, quote_handle);

    if (context == NO_SLOT)
        return WATZ_BAD_CONTEXT;
    if (quote == NO_SLOT)
        return WATZ_BAD_QUOTE;
    return watz_channel_request(&contexts[context], watz_text("default"),
                                WATZ_BYTES(quotes[quote].evidence, quotes[quote].size));
}

static watz_code receive_data(WATZ_CALLER, uint32_t handle, uint32_t buffer_at, uint32_t size_at)
{
    const uint32_t slot = slot_of(context_handles, handle);
    uint8_t *size_in_app = watz_app_bytes(size_at, sizeof(uint32_t));
    const uint32_t capacity = size_in_app ? watz_load32(size_in_app) : 0;
    uint8_t *buffer = watz_app_bytes(buffer_at, capacity);
    size_t size = 0;

    if (!size_in_app || !buffer)
        return WATZ_BAD_POINTER;
    if (slot == NO_SLOT)
        return WATZ_BAD_CONTEXT;

    const watz_code code = watz_channel_receive(&contexts[slot], buffer, capacity, &size);
    watz_store32(size_in_app, code == WATZ_OK || code == WATZ_SHORT_BUFFER ? (uint32_t)size : 0);
    return code;
}

static watz_code dispose_context(WATZ_CALLER, uint32_t handle)
{
    const uint32_t slot = slot_of(context_handles, handle);

    if (slot == NO_SLOT)
        return WATZ_BAD_CONTEXT;
    context_handles[slot] = FREE;
    watz_channel_close(&contexts[slot]);
    return WATZ_OK;
}

static NativeSymbol symbols[] = {
    WATZ_IMPORT("wasi_ra_collect_quote", collect_quote, "(iii)i"),
    WATZ_IMPORT("wasi_ra_dispose_quote", dispose_quote, "(i)i"),
    WATZ_IMPORT("wasi_ra_net_dispose", dispose_context, "(i)i"),
    WATZ_IMPORT("wasi_ra_net_dispose_quote", dispose_quote, "(i)i"),
    WATZ_IMPORT("wasi_ra_net_handshake", handshake, "(iiiiiiii)i"),
    WATZ_IMPORT("wasi_ra_net_receive_data", receive_data, "(iii)i"),
    WATZ_IMPORT("wasi_ra_net_send_quote", send_quote, "(ii)i"),
};

const struct watz_imports watz_wasi_ra_imports = WATZ_IMPORTS("env", symbols);
