/*
 * A directory is a hash table whose buckets split when full, so a look-up reads one bucket. The
 * hash is salted with a secret: those who choose the names can't crowd a bucket.
 */
#ifndef WATZ_VOLUME_DIRECTORY_H
#define WATZ_VOLUME_DIRECTORY_H

#include "runtime/volume/inode.h"

/* As volume_list(), but passes over the buckets that it can't read. */
volume_error directory_list_readable(uint32_t directory, uint64_t position,
                                     struct volume_listed *listed);

/* Forgets every name. Their inodes keep their links. */
void directory_clear(struct inode directory);

/* Each of these acts on the place's directory and name. */

/* Sets the place's inode and type. */
volume_error directory_find(struct volume_place *place);

/* Takes steps of its own, after which directory_set() adds no block. */
volume_error directory_make_room(const struct volume_place *place);

/* Adds the name, or points it to another inode. */
volume_error directory_set(const struct volume_place *place, uint32_t inode, uint8_t type);

volume_error directory_unset(const struct volume_place *place);

#endif
