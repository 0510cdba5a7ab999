/* The store's blocks, which Linux keeps on the other side of the door. */
#include "runtime/door.h"
#include "runtime/volume/store.h"
#include "wire/door_storage.h"

_Static_assert(VOLUME_BLOCK_SIZE == WATZ_DOOR_BLOCK_SIZE && VOLUME_BATCH == WATZ_DOOR_BATCH &&
                   VOLUME_GROUPS_MAX * VOLUME_GROUP_SLOTS == WATZ_DOOR_SLOTS_MAX,
               "the door carries what the volume asks for");

static volume_error error_of(watz_code code)
{
    if (code == WATZ_OK)
        return VOLUME_OK;
    return code == WATZ_DOOR_STORAGE_FULL ? VOLUME_ENOSPC : VOLUME_EIO;
}

/* The rest of the list is zeroed, as the payload may hold what an earlier request left there. */
static void put_slots(const uint32_t *slots, uint32_t count)
{
    uint8_t *list = watz_door_payload();

    memset(list, 0, WATZ_DOOR_SLOT_LIST_SIZE);
    memcpy(list, slots, count * sizeof(*slots));
}

volume_error volume_store_read(const uint32_t *slots, uint32_t count, const uint8_t **blocks)
{
    const struct watz_door_header request = {WATZ_DOOR_READ_BLOCKS, 0, count,
                                             WATZ_DOOR_SLOT_LIST_SIZE};
    const size_t size = count * VOLUME_BLOCK_SIZE;
    struct watz_bytes reply;

    put_slots(slots, count);
    if (watz_door_call(request, size, &reply) != WATZ_OK || reply.size != size)
        return VOLUME_EIO;
    *blocks = reply.data;
    return VOLUME_OK;
}

uint8_t *volume_store_buffer(void)
{
    return watz_door_payload() + WATZ_DOOR_SLOT_LIST_SIZE;
}

volume_error volume_store_write(const uint32_t *slots, uint32_t count, bool sync)
{
    const struct watz_door_header request = {
        sync ? WATZ_DOOR_WRITE_BLOCKS_AND_SYNC : WATZ_DOOR_WRITE_BLOCKS, 0, count,
        WATZ_DOOR_SLOT_LIST_SIZE + count * VOLUME_BLOCK_SIZE};

    put_slots(slots, count);
    return error_of(watz_door_call(request, 0, NULL));
}

volume_error volume_store_resize(uint32_t slots)
{
    const struct watz_door_header request = {WATZ_DOOR_RESIZE_VOLUME, 0, slots, 0};

    return error_of(watz_door_call(request, 0, NULL));
}
