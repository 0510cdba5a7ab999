/* Secure memory for an instance: zeroed when taken, wiped when given back, and able to grow. */
#ifndef WATZ_PTA_PAGES_H
#define WATZ_PTA_PAGES_H

#include <mm/mobj.h>

/* Returns an object of size 0 that can grow to `capacity`, or NULL. */
struct mobj *watz_pages_new(size_t capacity);

/* Sizes are whole pages. A failed resize changes nothing; shrinking can only undo a growth. */
TEE_Result watz_pages_resize(struct mobj *mobj, size_t size);

bool watz_pages_is_ours(const struct mobj *mobj);

#endif
