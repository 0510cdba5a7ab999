#include "runtime/volume/cache.h"

#include "runtime/port.h"
#include "runtime/port_storage.h"
#include "runtime/volume/space.h"

#define FIRST_CHUNK_BLOCKS (STEP_BLOCKS + 14U)
#define CHUNKS_MAX 16U

TAILQ_HEAD(block_list, block);

static struct cache {
    /* The last two hold blocks that no other depends on, the least recently used first. */
    struct block_list unused, evictable, writable;
    struct block head;
    struct block **table;
    uint32_t table_bits;
    /* Each chunk doubles the cache: every mapping makes the TA's system calls slower. */
    struct {
        struct block *blocks;
        uint32_t count;
    } chunks[CHUNKS_MAX];
    uint32_t chunk_count, blocks, blocks_max, changed;
    uint64_t step;
    bool step_changed, broken;
} *cache;

static struct block **chain_of(const struct volume_ref *ref)
{
    const uint64_t spread = (uintptr_t)ref / sizeof(*ref) * 0x9e3779b97f4a7c15ULL;

    return &cache->table[spread >> (64 - cache->table_bits)];
}

static struct block *find(const struct volume_ref *ref)
{
    struct block *block = *chain_of(ref);

    while (block && block->ref != ref)
        block = block->same_hash;
    return block;
}

static void move_to(struct block *block, struct block_list *list)
{
    if (block->list)
        TAILQ_REMOVE(block->list, block, link);
    if (list)
        TAILQ_INSERT_TAIL(list, block, link);
    block->list = list;
}

static void relist(struct block *block)
{
    if (!block->parent)
        return;
    if (block->changed)
        move_to(block, block->changed_children ? NULL : &cache->writable);
    else
        move_to(block, block->children ? NULL : &cache->evictable);
}

static struct block *touch(struct block *block)
{
    block->step = cache->step;
    if (block->list)
        move_to(block, block->list);
    return block;
}

static bool grow(void)
{
    const uint32_t room = cache->blocks_max - cache->blocks;
    const uint32_t wanted = cache->blocks ? cache->blocks : FIRST_CHUNK_BLOCKS;
    const uint32_t count = wanted < room ? wanted : room;

    if (count == 0 || cache->chunk_count == CHUNKS_MAX)
        return false;

    struct block *blocks = watz_port_map(count * sizeof(*blocks));
    if (!blocks) {
        cache->blocks_max = cache->blocks;
        return false;
    }
    for (uint32_t i = 0; i < count; i++)
        move_to(&blocks[i], &cache->unused);
    cache->chunks[cache->chunk_count].blocks = blocks;
    cache->chunks[cache->chunk_count++].count = count;
    cache->blocks += count;
    return true;
}

struct block *cache_open(size_t size)
{
    const uint32_t blocks = (uint32_t)(size / sizeof(struct block));

    if (!(cache = watz_port_reallocate(NULL, sizeof(*cache))))
        return NULL;
    memset(cache, 0, sizeof(*cache));
    TAILQ_INIT(&cache->unused);
    TAILQ_INIT(&cache->evictable);
    TAILQ_INIT(&cache->writable);
    cache->blocks_max = blocks > FIRST_CHUNK_BLOCKS ? blocks : FIRST_CHUNK_BLOCKS;
    cache->table_bits = 32 - (uint32_t)__builtin_clz(cache->blocks_max);

    const size_t table_size = sizeof(struct block *) << cache->table_bits;
    if (!(cache->table = watz_port_reallocate(NULL, table_size)) || !grow())
        return NULL;
    memset(cache->table, 0, table_size);
    return &cache->head;
}

void cache_close(void)
{
    if (!cache)
        return;
    for (uint32_t i = 0; i < cache->chunk_count; i++)
        watz_port_unmap(cache->chunks[i].blocks, cache->chunks[i].count * sizeof(struct block));
    watz_port_free(cache->table);
    watz_port_free(cache);
    cache = NULL;
}

bool cache_begin_step(void)
{
    cache->step++;
    cache->step_changed = false;
    while (cache->changed + STEP_BLOCKS > cache->blocks)
        if (!grow())
            return false;
    return true;
}

void cache_break(void)
{
    cache->broken = true;
}

bool cache_is_broken(void)
{
    return cache->broken;
}

volume_error cache_fail(void)
{
    cache->broken |= cache->step_changed;
    return VOLUME_EIO;
}

static void drop(struct block *block)
{
    struct block **chain = chain_of(block->ref);

    while (*chain != block)
        chain = &(*chain)->same_hash;
    *chain = block->same_hash;
    if (block->changed)
        cache_mark_written(block);
    move_to(block, &cache->unused);
    block->parent->children--;
    if (!block->parent->changed)
        relist(block->parent);
}

static bool evict(void)
{
    struct block *block;

    TAILQ_FOREACH (block, &cache->evictable, link) {
        if (block->step != cache->step) {
            drop(block);
            return true;
        }
    }
    return false;
}

static struct block *add(struct block *parent, struct volume_ref *ref)
{
    if (TAILQ_EMPTY(&cache->unused) && !grow() && !evict())
        return NULL;

    struct block *block = TAILQ_FIRST(&cache->unused);
    struct block **chain = chain_of(ref);
    block->parent = parent;
    block->ref = ref;
    block->step = cache->step;
    block->same_hash = *chain;
    *chain = block;
    relist(block);
    parent->children++;
    if (!parent->changed)
        relist(parent);
    return block;
}

static enum load_result add_sealed(struct block *parent, struct volume_ref *ref,
                                   const uint8_t *sealed, struct block **block)
{
    if (!(*block = add(parent, ref)))
        return LOAD_FAILED;
    if (watz_port_open_block(ref, sealed, (*block)->as.bytes))
        return LOAD_DONE;
    drop(*block);
    *block = NULL;
    return LOAD_DAMAGED;
}

enum load_result cache_try_load(struct block *parent, struct volume_ref *ref, uint32_t ahead,
                                struct block **block)
{
    struct volume_ref *refs[VOLUME_BATCH] = {ref};
    uint32_t slots[VOLUME_BATCH] = {ref->slot};
    uint32_t count = 1;
    const uint8_t *sealed;

    if ((*block = find(ref))) {
        touch(*block);
        return LOAD_DONE;
    }
    for (uint32_t i = 1; i <= ahead && i < VOLUME_BATCH; i++) {
        if (ref[i].slot != VOLUME_HOLE && !find(&ref[i])) {
            refs[count] = &ref[i];
            slots[count++] = ref[i].slot;
        }
    }

    /* Damage to a block that is read ahead must not fail the one that was asked for. */
    volume_error error = volume_store_read(slots, count, &sealed);
    if (error != VOLUME_OK && count > 1)
        error = volume_store_read(slots, count = 1, &sealed);
    if (error != VOLUME_OK)
        return LOAD_FAILED;

    const enum load_result result = add_sealed(parent, ref, sealed, block);
    for (uint32_t i = 1; result == LOAD_DONE && i < count; i++) {
        struct block *later;

        add_sealed(parent, refs[i], sealed + i * VOLUME_BLOCK_SIZE, &later);
    }
    return result;
}

volume_error cache_load(struct block *parent, struct volume_ref *ref, uint32_t ahead,
                        struct block **block)
{
    return cache_try_load(parent, ref, ahead, block) == LOAD_DONE ? VOLUME_OK : cache_fail();
}

volume_error cache_replace(struct block *parent, struct volume_ref *ref, struct block **block)
{
    if (!(*block = find(ref)) && !(*block = add(parent, ref)))
        return cache_fail();
    if (ref->slot == VOLUME_HOLE)
        memset(&(*block)->as, 0, VOLUME_BLOCK_SIZE);
    cache_change(touch(*block));
    return VOLUME_OK;
}

void cache_change(struct block *block)
{
    cache->step_changed = true;
    for (; !block->changed; block = block->parent) {
        block->changed = true;
        if (!block->parent)
            return;
        if (block->ref->slot != VOLUME_HOLE)
            space_give_back(block->ref->slot);
        block->ref->slot = VOLUME_UNWRITTEN;
        cache->changed++;
        relist(block);
        block->parent->changed_children++;
        relist(block->parent);
    }
}

void cache_discard(struct block *parent, struct volume_ref *ref)
{
    struct block *block = find(ref);

    cache_change(parent);
    if (block)
        drop(block);
    if (ref->slot != VOLUME_UNWRITTEN)
        space_give_back(ref->slot);
    *ref = (struct volume_ref){0};
}

uint32_t cache_changed_count(void)
{
    return cache->changed;
}

struct block *cache_next_to_write(void)
{
    return TAILQ_FIRST(&cache->writable);
}

void cache_mark_written(struct block *block)
{
    block->changed = false;
    cache->changed--;
    relist(block);
    block->parent->changed_children--;
    relist(block->parent);
}
