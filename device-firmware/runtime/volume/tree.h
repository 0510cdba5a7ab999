/* Sparse arrays of blocks: the content of a file or directory, and the tables of inodes. */
#ifndef WATZ_VOLUME_TREE_H
#define WATZ_VOLUME_TREE_H

#include "runtime/volume/cache.h"

#define TREE_END UINT64_MAX

struct tree {
    struct block *owner;
    struct volume_tree *stored; /* in the owner */
};

/* Gives NULL for a hole. A miss also reads up to `ahead` of the blocks that follow. */
volume_error tree_read(struct tree tree, uint64_t index, uint32_t ahead, struct block **block);

/* Reads the index alone. */
volume_error tree_has(struct tree tree, uint64_t index, bool *found);

/* Gives a changed block, filling a hole with zeros. With `overwrite`, all of it must be written. */
volume_error tree_change(struct tree tree, uint64_t index, bool overwrite, struct block **block);

/* Makes holes from `first` to before `end`. A damaged index in that range leaks its blocks. */
volume_error tree_discard(struct tree tree, uint64_t first, uint64_t end);

/* Discards everything. False if Linux fails a read: the rest is then whole, for another try. */
bool tree_try_clear(struct tree tree);

/* Discards everything, and leaks what it can't reach. */
void tree_clear(struct tree tree);

#endif
