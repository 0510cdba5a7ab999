/* The table of inodes. Its blocks come and go with the inodes in them. */
#ifndef WATZ_VOLUME_INODE_H
#define WATZ_VOLUME_INODE_H

#include "runtime/volume/tree.h"
#include "runtime/volume/volume.h"

/* Good for one step. */
struct inode {
    struct volume_inode *is;
    struct tree content;
};

void inode_forget_all(void);

volume_error inode_read(uint32_t number, struct inode *inode);

/* Marks it as changed now, in its content too if `modified`. */
void inode_touch(struct inode inode, bool modified);

/* These two take steps of their own. The second gives 0 if it can find no more. */
volume_error inode_find_free(uint32_t *number);
uint32_t inode_next_orphan(void);

/* With one link. */
volume_error inode_create(uint32_t number, enum volume_type type, struct inode *inode);

/* The last link leaves an orphan. A failure changes nothing. */
volume_error inode_unlink(uint32_t number);

/* Frees the inode, in a step of its own, if it is an orphan that nobody holds. */
volume_error inode_reap(uint32_t number);

#endif
