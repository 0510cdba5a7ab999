/* Memory is held in separate chunks, so a large app still fits when secure RAM is fragmented. */
#include "pta/pages.h"

#include <malloc.h>
#include <mm/core_memprot.h>
#include <mm/phys_mem.h>
#include <string.h>
#include <string_ext.h>

#define CHUNK_SIZE (64UL * 1024)

struct pages {
    struct mobj mobj;
    size_t capacity;
    size_t chunk_count;
    tee_mm_entry_t *chunks[];
};

static struct pages *to_pages(struct mobj *mobj)
{
    return container_of(mobj, struct pages, mobj);
}

static void clear_chunk(tee_mm_entry_t *chunk)
{
    const size_t size = tee_mm_get_bytes(chunk);

    memzero_explicit(phys_to_virt(tee_mm_get_smem(chunk), MEM_AREA_SEC_RAM_OVERALL, size), size);
}

static void drop_chunks(struct pages *pages, size_t keep)
{
    while (pages->chunk_count > keep) {
        tee_mm_entry_t *chunk = pages->chunks[--pages->chunk_count];

        clear_chunk(chunk);
        tee_mm_free(chunk);
    }
}

static TEE_Result get_pa(struct mobj *mobj, size_t offset, size_t granule, paddr_t *pa)
{
    if (offset >= mobj->size || (granule && granule != SMALL_PAGE_SIZE))
        return TEE_ERROR_GENERIC;

    *pa = tee_mm_get_smem(to_pages(mobj)->chunks[offset / CHUNK_SIZE]) + offset % CHUNK_SIZE;
    if (granule)
        *pa &= ~(paddr_t)SMALL_PAGE_MASK;
    return TEE_SUCCESS;
}

static TEE_Result get_mem_type(struct mobj *mobj __unused, uint32_t *type)
{
    *type = TEE_MATTR_MEM_TYPE_CACHED;
    return TEE_SUCCESS;
}

static bool matches(struct mobj *mobj __unused, enum buf_is_attr attribute)
{
    return attribute == CORE_MEM_SEC;
}

static void free_pages(struct mobj *mobj)
{
    drop_chunks(to_pages(mobj), 0);
    free(to_pages(mobj));
}

static const struct mobj_ops pages_ops = {
    .get_pa = get_pa,
    .get_mem_type = get_mem_type,
    .matches = matches,
    .free = free_pages,
};

struct mobj *watz_pages_new(size_t capacity)
{
    const size_t chunks = ROUNDUP_DIV(capacity, CHUNK_SIZE);
    struct pages *pages = calloc(1, sizeof(*pages) + chunks * sizeof(tee_mm_entry_t *));

    if (!pages)
        return NULL;
    pages->capacity = capacity;
    pages->mobj.ops = &pages_ops;
    pages->mobj.phys_granule = SMALL_PAGE_SIZE;
    refcount_set(&pages->mobj.refc, 1);
    return &pages->mobj;
}

TEE_Result watz_pages_resize(struct mobj *mobj, size_t size)
{
    struct pages *pages = to_pages(mobj);
    const size_t had = pages->chunk_count;
    const size_t wanted = ROUNDUP_DIV(size, CHUNK_SIZE);

    if (size > pages->capacity || (size & SMALL_PAGE_MASK))
        return TEE_ERROR_BAD_PARAMETERS;

    while (pages->chunk_count < wanted) {
        const size_t rest = pages->capacity - pages->chunk_count * CHUNK_SIZE;
        tee_mm_entry_t *chunk = phys_mem_ta_alloc(MIN(rest, CHUNK_SIZE));

        if (!chunk) {
            while (pages->chunk_count > had)
                tee_mm_free(pages->chunks[--pages->chunk_count]);
            return TEE_ERROR_OUT_OF_MEMORY;
        }
        pages->chunks[pages->chunk_count++] = chunk;
    }
    for (size_t i = had; i < wanted; i++)
        clear_chunk(pages->chunks[i]);
    drop_chunks(pages, wanted);
    mobj->size = size;
    return TEE_SUCCESS;
}

bool watz_pages_is_ours(const struct mobj *mobj)
{
    return mobj->ops == &pages_ops;
}
