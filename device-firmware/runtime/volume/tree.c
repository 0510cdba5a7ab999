#include "runtime/volume/tree.h"

static const uint8_t levels_of[VOLUME_TOPS] = {0, 0, 1, 2, 3, 4};

static uint64_t span_of(uint32_t levels)
{
    return 1ULL << (levels * VOLUME_FANOUT_BITS);
}

struct edge {
    struct block *parent;
    struct volume_ref *ref;
    uint32_t following; /* references to the next blocks, after this one in the parent */
};

/* Without `fill`, it ends early at a hole in the index. */
static volume_error descend(struct tree tree, uint64_t index, bool fill, struct edge *edge)
{
    uint32_t top = 0;

    for (; top < VOLUME_TOPS && index >= span_of(levels_of[top]); top++)
        index -= span_of(levels_of[top]);
    if (top == VOLUME_TOPS)
        return VOLUME_EFBIG;

    *edge = (struct edge){tree.owner, &tree.stored->tops[top], 0};
    for (uint32_t levels = levels_of[top]; levels-- > 0;) {
        const uint32_t at = (uint32_t)(index / span_of(levels) % VOLUME_FANOUT);
        struct block *block;

        if (edge->ref->slot != VOLUME_HOLE)
            VOLUME_TRY(cache_load(edge->parent, edge->ref, 0, &block));
        else if (fill)
            VOLUME_TRY(cache_replace(edge->parent, edge->ref, &block));
        else
            break;
        *edge = (struct edge){block, &block->as.refs[at], VOLUME_FANOUT - 1 - at};
    }
    return VOLUME_OK;
}

volume_error tree_read(struct tree tree, uint64_t index, uint32_t ahead, struct block **block)
{
    struct edge edge;

    *block = NULL;
    VOLUME_TRY(descend(tree, index, false, &edge));
    if (edge.ref->slot == VOLUME_HOLE)
        return VOLUME_OK;
    return cache_load(edge.parent, edge.ref, ahead < edge.following ? ahead : edge.following,
                      block);
}

volume_error tree_has(struct tree tree, uint64_t index, bool *found)
{
    struct edge edge;

    VOLUME_TRY(descend(tree, index, false, &edge));
    *found = edge.ref->slot != VOLUME_HOLE;
    return VOLUME_OK;
}

volume_error tree_change(struct tree tree, uint64_t index, bool overwrite, struct block **block)
{
    struct edge edge;

    VOLUME_TRY(descend(tree, index, true, &edge));
    if (overwrite || edge.ref->slot == VOLUME_HOLE)
        return cache_replace(edge.parent, edge.ref, block);
    VOLUME_TRY(cache_load(edge.parent, edge.ref, 0, block));
    cache_change(*block);
    return VOLUME_OK;
}

struct discard {
    uint64_t first, end;
    bool at_any_cost; /* an index that Linux fails to read counts as damaged */
};

/* `ref` covers the blocks from `start` on. It recurses once for each of at most four levels. */
static bool discard_below(struct block *parent, struct volume_ref *ref, uint32_t levels,
                          uint64_t start, const struct discard *discard)
{
    const uint64_t end = start + span_of(levels);
    struct block *index = NULL;
    bool empty = true;

    if (ref->slot == VOLUME_HOLE || start >= discard->end || end <= discard->first)
        return true;
    if (levels > 0) {
        const enum load_result result = cache_try_load(parent, ref, 0, &index);
        const bool is_lost = result == LOAD_DAMAGED || discard->at_any_cost;

        /* A lost index goes unread if nothing below it is to stay. Its blocks remain taken. */
        if (!index && !(is_lost && start >= discard->first && end <= discard->end))
            return false;
    }
    for (uint32_t at = 0; index && at < VOLUME_FANOUT; at++) {
        struct volume_ref *child = &index->as.refs[at];

        if (!discard_below(index, child, levels - 1, start + at * span_of(levels - 1), discard))
            return false;
        empty &= child->slot == VOLUME_HOLE;
    }
    if (empty)
        cache_discard(parent, ref);
    return true;
}

static bool discard_tops(struct tree tree, struct discard discard)
{
    uint64_t start = 0;

    for (uint32_t top = 0; top < VOLUME_TOPS; start += span_of(levels_of[top++]))
        if (!discard_below(tree.owner, &tree.stored->tops[top], levels_of[top], start, &discard))
            return false;
    return true;
}

volume_error tree_discard(struct tree tree, uint64_t first, uint64_t end)
{
    return discard_tops(tree, (struct discard){first, end, false}) ? VOLUME_OK : cache_fail();
}

bool tree_try_clear(struct tree tree)
{
    return discard_tops(tree, (struct discard){0, TREE_END, false});
}

void tree_clear(struct tree tree)
{
    discard_tops(tree, (struct discard){0, TREE_END, true});
}
