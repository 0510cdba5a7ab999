#include "runtime/volume/inode.h"

#include "runtime/volume/transaction.h"

#define MAPPED_PER_BLOCK (64U * VOLUME_INODE_MAP_WORDS)

/* No inode below the first is free, and every orphan below the second has been found. */
static uint32_t first_free, first_orphan;
static uint32_t holds[VOLUME_HOLDS_MAX];
static uint32_t hold_count;

static struct tree table(void)
{
    return (struct tree){transaction_head(), &transaction_head()->as.head.inodes};
}

static struct tree map(void)
{
    return (struct tree){transaction_head(), &transaction_head()->as.head.inode_map};
}

static uint32_t word_of(uint32_t number)
{
    return number % MAPPED_PER_BLOCK / 64;
}

static uint64_t bit_of(uint32_t number)
{
    return 1ULL << number % 64;
}

static volume_error change_map(uint32_t number, struct volume_inode_map **bits)
{
    struct block *block;

    VOLUME_TRY(tree_change(map(), number / MAPPED_PER_BLOCK, false, &block));
    *bits = &block->as.inode_map;
    return VOLUME_OK;
}

static struct inode inode_in(struct block *block, uint32_t number)
{
    struct volume_inode *stored = &block->as.inodes[number % VOLUME_INODES_PER_BLOCK];

    return (struct inode){stored, {block, &stored->content}};
}

void inode_forget_all(void)
{
    first_free = first_orphan = hold_count = 0;
}

volume_error inode_read(uint32_t number, struct inode *inode)
{
    struct block *block;

    VOLUME_TRY(tree_read(table(), number / VOLUME_INODES_PER_BLOCK, 0, &block));
    if (!block)
        return VOLUME_EIO;
    *inode = inode_in(block, number);
    return VOLUME_OK;
}

void inode_touch(struct inode inode, bool modified)
{
    cache_change(inode.content.owner);
    inode.is->changed = volume_store_now();
    if (modified)
        inode.is->modified = inode.is->changed;
}

/* The map has no holes before its end, where every inode is free. */
static volume_error find(bool orphan, uint32_t *from)
{
    for (uint32_t index = *from / MAPPED_PER_BLOCK;; *from = ++index * MAPPED_PER_BLOCK) {
        struct block *block;

        VOLUME_TRY(step_begin(STEP_READ));
        VOLUME_TRY(tree_read(map(), index, 0, &block));
        if (!block)
            return orphan ? VOLUME_EIO : VOLUME_OK;
        for (uint32_t word = word_of(*from); word < VOLUME_INODE_MAP_WORDS; word++) {
            const struct volume_inode_map *bits = &block->as.inode_map;
            uint64_t found = orphan ? bits->orphaned[word] : ~bits->taken[word];

            if (word == word_of(*from))
                found &= ~(bit_of(*from) - 1);
            if (found) {
                *from = index * MAPPED_PER_BLOCK + word * 64 + (uint32_t)__builtin_ctzll(found);
                return VOLUME_OK;
            }
        }
    }
}

volume_error inode_find_free(uint32_t *number)
{
    VOLUME_TRY(find(false, &first_free));
    *number = first_free;
    return VOLUME_OK;
}

uint32_t inode_next_orphan(void)
{
    if (transaction_head()->as.head.orphans == 0 || find(true, &first_orphan) != VOLUME_OK)
        return 0;
    return first_orphan++;
}

volume_error inode_create(uint32_t number, enum volume_type type, struct inode *inode)
{
    struct volume_inode_map *bits;
    struct block *block;

    VOLUME_TRY(change_map(number, &bits));
    VOLUME_TRY(tree_change(table(), number / VOLUME_INODES_PER_BLOCK, false, &block));
    bits->taken[word_of(number)] |= bit_of(number);
    *inode = inode_in(block, number);
    *inode->is = (struct volume_inode){.type = (uint8_t)type, .links = 1};
    inode_touch(*inode, true);
    inode->is->accessed = inode->is->changed;
    return VOLUME_OK;
}

volume_error inode_unlink(uint32_t number)
{
    struct volume_inode_map *bits = NULL;
    struct inode inode;

    VOLUME_TRY(inode_read(number, &inode));
    if (inode.is->links == 1)
        VOLUME_TRY(change_map(number, &bits));
    inode_touch(inode, false);
    inode.is->links--;
    if (!bits)
        return VOLUME_OK;
    bits->orphaned[word_of(number)] |= bit_of(number);
    transaction_head()->as.head.orphans++;
    if (number < first_orphan)
        first_orphan = number;
    return VOLUME_OK;
}

static uint32_t *hold_on(uint32_t number)
{
    for (uint32_t i = hold_count; i-- > 0;)
        if (holds[i] == number)
            return &holds[i];
    return NULL;
}

static volume_error free_orphan(uint32_t number)
{
    const uint32_t index = number / VOLUME_INODES_PER_BLOCK;
    const uint64_t neighbours =
        ((1ULL << VOLUME_INODES_PER_BLOCK) - 1) * bit_of(index * VOLUME_INODES_PER_BLOCK);
    struct volume_inode_map *bits;
    struct inode inode;

    VOLUME_TRY(step_begin(STEP_CHANGE));
    VOLUME_TRY(inode_read(number, &inode));
    VOLUME_TRY(change_map(number, &bits));
    /* It stays an orphan, so the next mount frees the rest. */
    if (!tree_try_clear(inode.content))
        return VOLUME_OK;
    bits->taken[word_of(number)] &= ~bit_of(number);
    bits->orphaned[word_of(number)] &= ~bit_of(number);
    transaction_head()->as.head.orphans--;
    if (number < first_free)
        first_free = number;
    if (bits->taken[word_of(number)] & neighbours)
        return VOLUME_OK;
    return tree_discard(table(), index, index + 1);
}

volume_error inode_reap(uint32_t number)
{
    struct volume_status status;

    if (transaction_head()->as.head.orphans == 0 || hold_on(number))
        return VOLUME_OK;
    VOLUME_TRY(volume_status(number, &status));
    return status.links == 0 ? free_orphan(number) : VOLUME_OK;
}

volume_error volume_hold(uint32_t inode)
{
    if (hold_count == VOLUME_HOLDS_MAX)
        return VOLUME_EMFILE;
    holds[hold_count++] = inode;
    return VOLUME_OK;
}

volume_error volume_release(uint32_t inode)
{
    uint32_t *hold = hold_on(inode);

    if (!hold)
        return VOLUME_EINVAL;
    *hold = holds[--hold_count];
    return inode_reap(inode);
}

volume_error volume_status(uint32_t number, struct volume_status *status)
{
    struct inode inode;

    VOLUME_TRY(step_begin(STEP_READ));
    VOLUME_TRY(inode_read(number, &inode));
    *status = (struct volume_status){
        .type = inode.is->type,
        .links = inode.is->links,
        .size = inode.is->size,
        .accessed = inode.is->accessed,
        .modified = inode.is->modified,
        .changed = inode.is->changed,
    };
    return VOLUME_OK;
}

volume_error volume_set_times(uint32_t number, const uint64_t *accessed, const uint64_t *modified)
{
    struct inode inode;

    VOLUME_TRY(step_begin(STEP_CHANGE));
    VOLUME_TRY(inode_read(number, &inode));
    inode_touch(inode, false);
    if (accessed)
        inode.is->accessed = *accessed;
    if (modified)
        inode.is->modified = *modified;
    return VOLUME_OK;
}
