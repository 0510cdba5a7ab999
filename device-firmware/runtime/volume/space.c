#include "runtime/volume/space.h"

#include "runtime/port.h"
#include "runtime/port_storage.h"

#define GROUP_WORDS (VOLUME_GROUP_SLOTS / 64)
#define FIXED_BITS ((1ULL << VOLUME_FIXED_SLOTS) - 1)
#define SLOTS_MAX (VOLUME_GROUPS_MAX * VOLUME_GROUP_SLOTS)

struct group {
    union volume_block used;
    union volume_block committed;
    uint32_t committed_slot; /* of this map; VOLUME_HOLE before its first commit */
    bool changed;
};

static struct group *groups[VOLUME_GROUPS_MAX];
static struct space_counts counts;
/* No slot below the first is free, and none below the second is retained. */
static uint32_t first_free, first_retained;

const struct space_counts *space_counts(void)
{
    return &counts;
}

static uint32_t usable(uint32_t slots)
{
    const uint32_t rest = slots % VOLUME_GROUP_SLOTS;

    return slots / VOLUME_GROUP_SLOTS * (VOLUME_GROUP_SLOTS - VOLUME_FIXED_SLOTS) +
           (rest > VOLUME_FIXED_SLOTS ? rest - VOLUME_FIXED_SLOTS : 0);
}

static void set_slots(uint32_t slots)
{
    counts.slots = slots;
    counts.free = usable(slots) - counts.used - counts.retained;
}

static volume_error add_groups(uint32_t slots)
{
    for (uint32_t index = 0; index < space_groups_for(slots); index++) {
        if (groups[index])
            continue;
        if (!(groups[index] = watz_port_reallocate(NULL, sizeof(struct group))))
            return VOLUME_ENOMEM;
        memset(groups[index], 0, sizeof(struct group));
        groups[index]->used.words[0] = FIXED_BITS;
        groups[index]->changed = true;
    }
    return VOLUME_OK;
}

static void drop_groups(uint32_t keep)
{
    for (uint32_t index = keep; index < VOLUME_GROUPS_MAX; index++) {
        watz_port_free(groups[index]);
        groups[index] = NULL;
    }
}

static volume_error load_group(struct group *group, const struct volume_ref *ref)
{
    const uint8_t *sealed;

    VOLUME_TRY(volume_store_read(&ref->slot, 1, &sealed));
    if (!watz_port_open_block(ref, sealed, group->used.bytes))
        return VOLUME_EIO;
    group->committed = group->used;
    group->committed_slot = ref->slot;
    group->changed = false;
    for (uint32_t word = 0; word < GROUP_WORDS; word++)
        counts.used += (uint32_t)__builtin_popcountll(group->used.words[word]);
    counts.used -= VOLUME_FIXED_SLOTS;
    return VOLUME_OK;
}

volume_error space_open(const struct volume_head *head)
{
    if (head->slots > SLOTS_MAX)
        return VOLUME_EIO;
    VOLUME_TRY(add_groups(head->slots));
    for (uint32_t index = 0; index < space_groups_for(head->slots); index++)
        VOLUME_TRY(load_group(groups[index], &head->slot_maps[index]));
    set_slots(head->slots);
    first_retained = UINT32_MAX;
    return VOLUME_OK;
}

void space_close(void)
{
    drop_groups(0);
    counts = (struct space_counts){0};
    first_free = 0;
}

volume_error space_grow(uint32_t slots)
{
    /* A group's map must lie inside the store. */
    if (slots % VOLUME_GROUP_SLOTS < VOLUME_FIXED_SLOTS)
        slots += VOLUME_FIXED_SLOTS;
    if (slots > SLOTS_MAX)
        return VOLUME_ENOSPC;
    VOLUME_TRY(add_groups(slots));
    VOLUME_TRY(volume_store_resize(slots));
    set_slots(slots);
    return VOLUME_OK;
}

uint32_t space_take(void)
{
    for (uint32_t word = first_free / 64;; word++) {
        struct group *group = groups[word / GROUP_WORDS];
        uint64_t *used = &group->used.words[word % GROUP_WORDS];
        const uint64_t free = ~(*used | group->committed.words[word % GROUP_WORDS]);

        if (free) {
            const uint32_t bit = (uint32_t)__builtin_ctzll(free);

            *used |= 1ULL << bit;
            group->changed = true;
            counts.used++;
            counts.free--;
            first_free = word * 64 + bit;
            return first_free;
        }
    }
}

void space_give_back(uint32_t slot)
{
    struct group *group = groups[slot / VOLUME_GROUP_SLOTS];
    const uint32_t word = slot / 64 % GROUP_WORDS;
    const uint64_t bit = 1ULL << slot % 64;
    const bool retained = group->committed.words[word] & bit;
    uint32_t *first = retained ? &first_retained : &first_free;

    group->used.words[word] &= ~bit;
    group->changed = true;
    counts.used--;
    *(retained ? &counts.retained : &counts.free) += 1;
    if (slot < *first)
        *first = slot;
}

uint32_t space_plan(uint32_t spare)
{
    const uint32_t needed = counts.used + spare + VOLUME_GROUPS_MAX * VOLUME_FIXED_SLOTS;
    uint32_t words = (counts.slots + 63) / 64;

    /* Only for a large gain, or the store would shrink and grow by turns. */
    if (counts.slots <= 2 * needed)
        return counts.slots;
    for (; words * 64 > needed + 64; words--) {
        const uint32_t word = (words - 1) % GROUP_WORDS;

        if (groups[(words - 1) / GROUP_WORDS]->used.words[word] != (word ? 0 : FIXED_BITS))
            break;
    }
    return words * 64 < counts.slots ? words * 64 : counts.slots;
}

const union volume_block *space_changed_map(uint32_t group, uint32_t *slot)
{
    const uint32_t first = group * VOLUME_GROUP_SLOTS + VOLUME_MAP_SLOT;

    *slot = groups[group]->committed_slot == first ? first + 1 : first;
    return groups[group]->changed ? &groups[group]->used : NULL;
}

void space_settle(const struct volume_head *head)
{
    const uint32_t count = space_groups_for(head->slots);

    for (uint32_t index = 0; index < count; index++) {
        struct group *group = groups[index];

        if (group->changed)
            group->committed = group->used;
        group->committed_slot = head->slot_maps[index].slot;
        group->changed = false;
    }
    drop_groups(count);
    /* If this fails, the store is merely larger than it need be. */
    if (head->slots < counts.slots)
        volume_store_resize(head->slots);
    if (first_retained < first_free)
        first_free = first_retained;
    first_retained = UINT32_MAX;
    counts.retained = 0;
    set_slots(head->slots);
}
