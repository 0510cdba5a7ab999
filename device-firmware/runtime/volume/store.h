/* What the volume needs from outside, beside wire/crypto.h, port.h's memory and the block cipher.
 */
#ifndef WATZ_VOLUME_STORE_H
#define WATZ_VOLUME_STORE_H

#include "runtime/volume/error.h"
#include "runtime/volume/format.h"

#define VOLUME_BATCH 16U

/* Gives the slots' blocks, one after another, until the next call. They may be anything. */
volume_error volume_store_read(const uint32_t *slots, uint32_t count, const uint8_t **blocks);

/* Where to put the blocks, up to VOLUME_BATCH, for the write that is the next call. */
uint8_t *volume_store_buffer(void);

/* With `sync`, all writes so far then outlast a power cut. After ENOSPC, earlier writes stand. */
volume_error volume_store_write(const uint32_t *slots, uint32_t count, bool sync);

/* Sets the number of slots, and sets their room aside so that writes to them find it. */
volume_error volume_store_resize(uint32_t slots);

/* Replaces the root at once, in a place that can't be rolled back. */
volume_error volume_store_anchor(const struct volume_ref *root);

/* Nanoseconds since 1970. */
uint64_t volume_store_now(void);

#endif
