#include "runtime/volume/transaction.h"

#include "runtime/port_storage.h"
#include "runtime/volume/space.h"

/* Copy-on-write may retain this many slots, or a quarter of those in use, before a commit. */
#define RETAINED_MIN 1024U
#define GROWTH_MAX 4096U
#define NONCES 64U

static struct {
    struct block *head;
    struct volume_ref root;
    bool throw_away;
    uint64_t quota;
    uint64_t unsynced_since;
} volume;

static struct {
    uint32_t slots[VOLUME_BATCH];
    struct block *owners[VOLUME_BATCH];
    uint8_t *sealed;
    uint32_t count;
} batch;

/* Random, as a power cut would rewind a counter. */
static bool next_nonce(uint8_t nonce[WATZ_GCM_NONCE_SIZE])
{
    static uint8_t pool[NONCES][WATZ_GCM_NONCE_SIZE];
    static uint32_t left;

    if (left == 0) {
        if (watz_random((uint8_t *)pool, sizeof(pool)) != WATZ_OK)
            return false;
        left = NONCES;
    }
    memcpy(nonce, pool[--left], WATZ_GCM_NONCE_SIZE);
    return true;
}

static volume_error send_batch(bool sync)
{
    const uint32_t count = batch.count;
    const volume_error error = count ? volume_store_write(batch.slots, count, sync) : VOLUME_OK;

    batch.count = 0;
    if (error == VOLUME_ENOSPC) {
        for (uint32_t i = 0; i < count; i++)
            if (batch.owners[i])
                cache_change(batch.owners[i]);
    } else if (error != VOLUME_OK) {
        /* Linux may have dropped earlier writes, of blocks that have since left the cache. */
        cache_break();
    }
    return error;
}

static volume_error make_room_in_batch(void)
{
    return batch.count == VOLUME_BATCH ? send_batch(false) : VOLUME_OK;
}

static volume_error add_to_batch(struct volume_ref *ref, uint32_t slot,
                                 const union volume_block *content, struct block *owner)
{
    if (batch.count == 0)
        batch.sealed = volume_store_buffer();
    if (!next_nonce(ref->nonce) ||
        !watz_port_seal_block(ref, content->bytes,
                              batch.sealed + batch.count * VOLUME_BLOCK_SIZE)) {
        cache_break();
        return VOLUME_EIO;
    }
    ref->slot = slot;
    batch.slots[batch.count] = slot;
    batch.owners[batch.count++] = owner;
    return VOLUME_OK;
}

static volume_error add_changed_blocks(uint32_t most)
{
    for (struct block *block; most > 0 && (block = cache_next_to_write()); most--) {
        VOLUME_TRY(make_room_in_batch());
        VOLUME_TRY(add_to_batch(block->ref, space_take(), &block->as, block));
        cache_mark_written(block);
    }
    return VOLUME_OK;
}

static volume_error add_slot_maps(struct volume_head *head)
{
    head->slots = space_plan(RETAINED_MIN);
    for (uint32_t group = 0; group < space_groups_for(head->slots); group++) {
        uint32_t slot;
        const union volume_block *map = space_changed_map(group, &slot);

        if (map) {
            VOLUME_TRY(make_room_in_batch());
            VOLUME_TRY(add_to_batch(&head->slot_maps[group], slot, map, NULL));
        }
    }
    return VOLUME_OK;
}

/* Writes to no slot that the old root reaches, so the anchor alone decides which state holds. */
static volume_error commit(void)
{
    const uint32_t slot = VOLUME_HEAD_SLOT + (volume.root.slot == VOLUME_HEAD_SLOT);
    struct volume_ref root;

    VOLUME_TRY(add_changed_blocks(UINT32_MAX));
    VOLUME_TRY(add_slot_maps(&volume.head->as.head));
    VOLUME_TRY(make_room_in_batch());
    VOLUME_TRY(add_to_batch(&root, slot, &volume.head->as, NULL));
    VOLUME_TRY(send_batch(true));
    if (volume_store_anchor(&root) != VOLUME_OK) {
        /* It may hold either root now, so no slot is safe to write. */
        cache_break();
        return VOLUME_EIO;
    }
    volume.root = root;
    volume.head->changed = false;
    volume.unsynced_since = 0;
    space_settle(&volume.head->as.head);
    return VOLUME_OK;
}

volume_error volume_sync(void)
{
    if (cache_is_broken())
        return VOLUME_EIO;
    return volume.head->changed && !volume.throw_away ? commit() : VOLUME_OK;
}

uint64_t volume_unsynced_since(void)
{
    return volume.head->changed && !volume.throw_away ? volume.unsynced_since : 0;
}

uint64_t volume_used(void)
{
    return (uint64_t)(space_counts()->used + cache_changed_count()) * VOLUME_BLOCK_SIZE;
}

static volume_error grow_store(uint32_t missing)
{
    const uint32_t slots = space_counts()->slots;
    const uint32_t extra = slots / 4 < GROWTH_MAX ? slots / 4 : GROWTH_MAX;

    return space_grow(slots + missing + extra) == VOLUME_OK ? VOLUME_OK
                                                            : space_grow(slots + missing);
}

/* Every changed block is owed a slot, so that a commit never runs out of them. */
static volume_error reserve_slots(uint32_t spare)
{
    const struct space_counts *space = space_counts();

    while (space->free < cache_changed_count() + spare) {
        volume_error error = VOLUME_ENOSPC;

        if (space->retained < RETAINED_MIN || space->retained < space->used / 4)
            error = grow_store(cache_changed_count() + spare - space->free);
        if (error != VOLUME_OK && space->retained > 0)
            error = commit();
        VOLUME_TRY(error);
    }
    return VOLUME_OK;
}

volume_error step_begin(enum step_kind kind)
{
    if (cache_is_broken())
        return VOLUME_EIO;
    if (kind == STEP_GROW && volume_used() >= volume.quota)
        return VOLUME_ENOSPC;
    if (kind != STEP_READ) {
        /* Growth leaves room for one more step, so that a full volume can still be emptied. */
        VOLUME_TRY(reserve_slots(kind == STEP_GROW ? 2 * STEP_BLOCKS : STEP_BLOCKS));
        if (!volume.head->changed)
            volume.unsynced_since = volume_store_now() | 1;
    }
    while (!cache_begin_step()) {
        VOLUME_TRY(add_changed_blocks(VOLUME_BATCH));
        VOLUME_TRY(send_batch(false));
    }
    return VOLUME_OK;
}

static volume_error read_head(void)
{
    const uint8_t *sealed;

    VOLUME_TRY(volume_store_read(&volume.root.slot, 1, &sealed));
    if (!watz_port_open_block(&volume.root, sealed, volume.head->as.bytes) ||
        volume.head->as.head.version != VOLUME_VERSION)
        return VOLUME_EIO;
    return VOLUME_OK;
}

volume_error transaction_open(const struct volume_settings *settings)
{
    volume.root = settings->root;
    volume.throw_away = settings->throw_away;
    volume.quota = VOLUME_QUOTA_MAX;
    batch.count = 0;
    if (!(volume.head = cache_open(settings->cache_size)))
        return VOLUME_ENOMEM;

    struct volume_head *head = &volume.head->as.head;
    if (volume.root.slot == VOLUME_HOLE) {
        head->version = VOLUME_VERSION;
        if (watz_random(head->name_salt, sizeof(head->name_salt)) != WATZ_OK)
            return VOLUME_EIO;
        return space_open(head);
    }
    VOLUME_TRY(read_head());
    VOLUME_TRY(space_open(head));
    /* A copy of the store may have lost the room that was set aside. Reading needs none. */
    volume_store_resize(head->slots);
    return VOLUME_OK;
}

void transaction_set_quota(uint64_t quota)
{
    volume.quota = quota < VOLUME_QUOTA_MAX ? quota : VOLUME_QUOTA_MAX;
}

void transaction_close(void)
{
    cache_close();
    space_close();
    volume.head = NULL;
}

struct block *transaction_head(void)
{
    return volume.head;
}
