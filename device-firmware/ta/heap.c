/* The TA's heap starts small and grows by mappings, so a small app costs little secure memory. */
#include <malloc.h>
#include <stdlib.h>
#include <util.h>

#include "runtime/port.h"

#define POOL_STEP (256UL * 1024)
/* More than the allocator's own headers take. */
#define POOL_OVERHEAD 4096UL

/* The TEE API and mbedTLS allocate without coming here, so this much always stays free for them. */
#define LIBRARIES_ROOM (16UL * 1024)

static void *reallocate_or_grow(void *block, size_t size)
{
    void *result = realloc(block, size);

    if (result || size == 0)
        return result;

    const size_t pool_size = ROUNDUP(size + POOL_OVERHEAD, POOL_STEP);
    void *pool = watz_port_map(pool_size);
    if (!pool)
        return NULL;
    malloc_add_pool(pool, pool_size);
    return realloc(block, size);
}

void *watz_port_reallocate(void *block, size_t size)
{
    void *volatile kept_free = reallocate_or_grow(NULL, LIBRARIES_ROOM);
    void *result = kept_free ? reallocate_or_grow(block, size) : NULL;

    free(kept_free);
    return result;
}

void watz_port_free(void *block)
{
    free(block);
}
