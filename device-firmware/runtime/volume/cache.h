/*
 * The part of the Merkle tree that is in memory, decrypted. A cached block's parent is cached, and
 * a changed block's parent is changed. Work goes in steps: a block that a step has touched stays in
 * place until the next step begins.
 */
#ifndef WATZ_VOLUME_CACHE_H
#define WATZ_VOLUME_CACHE_H

#include <sys/queue.h>

#include "runtime/volume/store.h"

/* More blocks than any one step touches. */
#define STEP_BLOCKS 48U

struct block {
    union volume_block as;
    struct block *parent;
    struct volume_ref *ref; /* in the parent, and the key to this block */
    struct block *same_hash;
    TAILQ_ENTRY(block) link;
    struct block_list *list;
    uint64_t step;
    uint32_t children, changed_children;
    bool changed;
};

/* Returns the head, zeroed, which stays until the cache is closed; NULL without memory. */
struct block *cache_open(size_t size);
void cache_close(void);

/* False until enough changed blocks are written for a step to find room. */
bool cache_begin_step(void);

/* After this, what is in memory can't be trusted to be whole, and must not be committed. */
void cache_break(void);
bool cache_is_broken(void);

/* Gives EIO, and breaks the cache if the step has changed something. */
volume_error cache_fail(void);

enum load_result {
    LOAD_DONE,
    LOAD_DAMAGED, /* it was read, and failed authentication */
    LOAD_FAILED,  /* nothing is known of it */
};

/* `ref` is no hole. A miss also reads the blocks of the next `ahead` references in `parent`. */
enum load_result cache_try_load(struct block *parent, struct volume_ref *ref, uint32_t ahead,
                                struct block **block);

/* The same, for a step that can't do without the block: it ends with cache_fail(). */
volume_error cache_load(struct block *parent, struct volume_ref *ref, uint32_t ahead,
                        struct block **block);

/* Gives a changed block without reading it: zeros for a hole, or else one to overwrite in full. */
volume_error cache_replace(struct block *parent, struct volume_ref *ref, struct block **block);

/* Call it before writing to a block. */
void cache_change(struct block *block);

/* Turns a reference into a hole. The block must have no cached children; others stay taken. */
void cache_discard(struct block *parent, struct volume_ref *ref);

/* These leave out the head. */
uint32_t cache_changed_count(void);
/* The changed block, among those with no changed child, that was used longest ago; or NULL. */
struct block *cache_next_to_write(void);
void cache_mark_written(struct block *block);

#endif
