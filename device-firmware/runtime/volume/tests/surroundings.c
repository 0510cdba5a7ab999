#include "surroundings.h"

#include "door/storage.h"
#include "host/device.h"
#include "runtime/door.h"
#include "runtime/port.h"
#include "runtime/port_storage.h"
#include "runtime/volume/store.h"
#include "wire/door_storage.h"

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>

struct meters meters;
struct fault fault;

static struct watz_storage storage;
static struct watz_door_message message;
static struct watz_host_device device;

const struct watz_host_device *watz_host_device(void)
{
    return &device;
}

const struct watz_identity *watz_host_identity(void)
{
    static const struct watz_identity identity = {.app = "test"};

    return &identity;
}

void surroundings_open(const char *folder)
{
    uint8_t key[WATZ_GCM_KEY_SIZE];

    watz_storage_open(&storage, folder);
    device.folder = open(folder, O_RDONLY | O_DIRECTORY);
    if (watz_port_volume_key(key) != WATZ_OK || watz_port_set_block_key(key) != WATZ_OK)
        errx(2, "no key in %s", folder);
}

uint8_t *watz_door_payload(void)
{
    return message.payload;
}

watz_code watz_door_call(struct watz_door_header request, size_t reply_max,
                         struct watz_bytes *reply)
{
    meters.requests++;
    if (request.type == WATZ_DOOR_READ_BLOCKS)
        meters.blocks_read += request.value;
    else if (request.type != WATZ_DOOR_RESIZE_VOLUME)
        meters.blocks_written += request.value;

    message.header = request;
    if (meters.requests == fault.request)
        message.header = (struct watz_door_header){.value = fault.code};
    else
        watz_storage_serve(&storage, &message);
    if (message.header.length > reply_max)
        errx(2, "the reply is too long");
    if (reply)
        *reply = WATZ_BYTES(message.payload, message.header.length);
    return (watz_code)message.header.value;
}

volume_error volume_store_anchor(const struct volume_ref *root)
{
    meters.anchors++;
    return watz_port_write_record(&(struct watz_volume_record){.root = *root}) ? VOLUME_EIO
                                                                               : VOLUME_OK;
}

uint64_t volume_store_now(void)
{
    static uint64_t now;

    return ++now;
}

uint64_t watz_port_monotonic_ns(void)
{
    return volume_store_now();
}

void *watz_port_reallocate(void *block, size_t size)
{
    return realloc(block, size);
}

void watz_port_free(void *block)
{
    free(block);
}

void *watz_port_map(size_t size)
{
    meters.mapped += size;
    return calloc(1, size);
}

void watz_port_unmap(void *pages, size_t size)
{
    meters.mapped -= size;
    free(pages);
}
