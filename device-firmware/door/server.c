#include "door/server.h"

#include "door/host.h"
#include "wire/manifest.h"

#include <stdio.h>

static void end_exchange(struct watz_door *door, uint32_t handle)
{
    watz_https_end(door->exchanges[handle]);
    door->exchanges[handle] = NULL;
}

static watz_code post(struct watz_door *door, const struct watz_door_header *request,
                      const uint8_t *payload)
{
    static const char *const paths[] = {
        [WATZ_DOOR_STEP_HANDSHAKE] = "/v1/attest/handshake",
        [WATZ_DOOR_STEP_EVIDENCE] = "/v1/attest/evidence",
        [WATZ_DOOR_STEP_TIME] = "/v1/time",
        [WATZ_DOOR_STEP_EVIDENCE_FOR_HEAD] = "/v1/attest/evidence?only=head",
    };
    const char *host = (const char *)payload;
    size_t host_size = strnlen(host, request->length);
    char other[sizeof("https://") + WATZ_HOST_MAX];

    end_exchange(door, request->handle);
    if (request->value >= sizeof(paths) / sizeof(paths[0]) || host_size == request->length ||
        (host_size > 0 && !watz_is_host(host)))
        return WATZ_BAD_ARGUMENT;
    snprintf(other, sizeof(other), "https://%.*s", (int)WATZ_HOST_MAX, host);
    return watz_https_post(&door->https, host_size ? other : door->settings.verifier,
                           paths[request->value],
                           WATZ_BYTES(payload + host_size + 1, request->length - host_size - 1),
                           &door->exchanges[request->handle]);
}

static watz_code dispatch(struct watz_door *door, const struct watz_door_header *request,
                          uint8_t *payload, size_t *reply_size)
{
    uint32_t handle = request->handle;

    if (request->length > WATZ_DOOR_PAYLOAD_MAX)
        return WATZ_TOO_LARGE;
    switch (request->type) {
    case WATZ_DOOR_POST:
        return handle < WATZ_DOOR_EXCHANGES ? post(door, request, payload) : WATZ_BAD_CONTEXT;
    case WATZ_DOOR_RECEIVE:
        if (handle >= WATZ_DOOR_EXCHANGES || !door->exchanges[handle])
            return WATZ_BAD_CONTEXT;
        /* A shorter reply would read as the end of the answer. */
        if (request->value > WATZ_DOOR_PAYLOAD_MAX)
            return WATZ_TOO_LARGE;
        return watz_https_read(door->exchanges[handle], payload, request->value, reply_size);
    case WATZ_DOOR_CLOSE:
        if (handle >= WATZ_DOOR_EXCHANGES)
            return WATZ_BAD_CONTEXT;
        end_exchange(door, handle);
        return WATZ_OK;
    case WATZ_DOOR_STARTED:
    case WATZ_DOOR_HEALTH:
    case WATZ_DOOR_LEASE:
        return WATZ_OK;
    case WATZ_DOOR_PUBLISH:
        return watz_outbox_add(&door->outbox, WATZ_BYTES(payload, request->length));
    default:
        return watz_handles_serve(&door->handles, request, payload, reply_size);
    }
}

void watz_door_open(struct watz_door *door, const struct watz_door_settings *settings)
{
    *door = (struct watz_door){
        .settings = *settings,
        .outbox = {.folder = settings->storage},
        .https = {.authority = settings->authority,
                  .stop_fd = settings->stop_fd,
                  .proxy = settings->proxy},
    };
    watz_handles_open(&door->handles, &door->settings);
    watz_storage_open(&door->storage, settings->storage);
}

void watz_door_serve(struct watz_door *door, struct watz_door_message *message)
{
    const struct watz_door_header request = message->header;
    size_t reply_size = 0;

    if (WATZ_DOOR_IS_STORAGE(request.type) && request.length <= WATZ_DOOR_PAYLOAD_MAX) {
        watz_storage_serve(&door->storage, message);
        return;
    }

    const watz_code code = dispatch(door, &request, message->payload, &reply_size);
    message->header.value = code;
    message->header.length = code == WATZ_OK ? (uint32_t)reply_size : 0;
}

void watz_door_close(struct watz_door *door)
{
    for (uint32_t handle = 0; handle < WATZ_DOOR_EXCHANGES; handle++)
        end_exchange(door, handle);
    watz_https_close(&door->https);
    watz_handles_close(&door->handles);
    watz_storage_close(&door->storage);
}
