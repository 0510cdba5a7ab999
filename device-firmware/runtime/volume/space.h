/* Which slots are free. One that the last commit uses stays taken until the next commit. */
#ifndef WATZ_VOLUME_SPACE_H
#define WATZ_VOLUME_SPACE_H

#include "runtime/volume/store.h"

struct space_counts {
    uint32_t slots;    /* in the store */
    uint32_t free;     /* can be written now */
    uint32_t used;     /* by the tree as it is now */
    uint32_t retained; /* by the last commit alone */
};

volume_error space_open(const struct volume_head *head);
void space_close(void);

const struct space_counts *space_counts(void);

volume_error space_grow(uint32_t slots);

/* There must be a free slot. Takes the lowest, so that the store can shrink. */
uint32_t space_take(void);
void space_give_back(uint32_t slot);

/* For a commit: the size for the store, which keeps `spare` slots free. */
uint32_t space_plan(uint32_t spare);

/* A group's map and the slot for it; NULL if the store has it already. */
const union volume_block *space_changed_map(uint32_t group, uint32_t *slot);

/* After a commit with that head. */
void space_settle(const struct volume_head *head);

static inline uint32_t space_groups_for(uint32_t slots)
{
    return (slots + VOLUME_GROUP_SLOTS - 1) / VOLUME_GROUP_SLOTS;
}

#endif
