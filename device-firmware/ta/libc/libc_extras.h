/* What WAMR expects of a C library, and OP-TEE's lacks. */
#ifndef WATZ_TA_LIBC_EXTRAS_H
#define WATZ_TA_LIBC_EXTRAS_H

#include <stddef.h>

void *bsearch(const void *key, const void *items, size_t count, size_t size,
              int (*compare)(const void *key, const void *item));
int atoi(const char *text);

#endif
