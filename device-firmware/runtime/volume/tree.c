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

/* `ref` covers the blocks from `start` on. It recurses once for each of at most four levels. */
static volume_error discard_below(struct block *parent, struct volume_ref *ref, uint32_t levels,
                                  uint64_t start, uint64_t first, uint64_t end)
{
    if (ref->slot == VOLUME_HOLE || start >= end || start + span_of(levels) <= first)
        return VOLUME_OK;
    if (levels > 0) {
        struct block *index;
        bool empty = true;

        VOLUME_TRY(cache_load(parent, ref, 0, &index));
        for (uint32_t at = 0; at < VOLUME_FANOUT; at++) {
            struct volume_ref *child = &index->as.refs[at];

            VOLUME_TRY(discard_below(index, child, levels - 1, start + at * span_of(levels - 1),
                                     first, end));
            empty &= child->slot == VOLUME_HOLE;
        }
        if (!empty)
            return VOLUME_OK;
    }
    cache_discard(parent, ref);
    return VOLUME_OK;
}

volume_error tree_discard(struct tree tree, uint64_t first, uint64_t end)
{
    uint64_t start = 0;

    for (uint32_t top = 0; top < VOLUME_TOPS; start += span_of(levels_of[top++]))
        VOLUME_TRY(
            discard_below(tree.owner, &tree.stored->tops[top], levels_of[top], start, first, end));
    return VOLUME_OK;
}
