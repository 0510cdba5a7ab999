#include "pta/address_space.h"

#include <malloc.h>
#include <mm/core_memprot.h>
#include <mm/vm.h>
#include <string_ext.h>

#include "pta/pages.h"

#define READ_WRITE (TEE_MATTR_URW | TEE_MATTR_PRW)
#define READ_EXECUTE (TEE_MATTR_URX | TEE_MATTR_PR)
#define LARGEST_MAPPING (512UL * 1024 * 1024)

static struct vm_region_head *regions_of(struct watz_instance *instance)
{
    return &instance->context->vm_info.regions;
}

TEE_Result watz_space_map(struct watz_instance *instance, size_t size, vaddr_t *address)
{
    if (size == 0 || size > LARGEST_MAPPING)
        return TEE_ERROR_BAD_PARAMETERS;
    size = ROUNDUP(size, SMALL_PAGE_SIZE);

    struct mobj *pages = watz_pages_new(size);
    if (!pages)
        return TEE_ERROR_OUT_OF_MEMORY;

    *address = 0;
    TEE_Result result = watz_pages_resize(pages, size);
    if (result == TEE_SUCCESS)
        result = vm_map_pad(instance->context, address, size, READ_WRITE, 0, pages, 0,
                            WATZ_SPACE_HOLE, WATZ_SPACE_HOLE, 0);
    mobj_put(pages);
    return result;
}

const struct vm_region *watz_space_find(struct watz_instance *instance, vaddr_t address)
{
    struct vm_region *region = NULL;

    TAILQ_FOREACH (region, regions_of(instance), link)
        if (region->va == address && watz_pages_is_ours(region->mobj) &&
            region->mobj != instance->memory)
            return region;
    return NULL;
}

TEE_Result watz_space_unmap(struct watz_instance *instance, vaddr_t address)
{
    const struct vm_region *region = watz_space_find(instance, address);

    if (!region)
        return TEE_ERROR_BAD_PARAMETERS;
    return vm_unmap(instance->context, address, region->size);
}

TEE_Result watz_space_make_executable(struct watz_instance *instance, vaddr_t address, size_t size)
{
    return vm_set_prot(instance->context, address, ROUNDUP(size, SMALL_PAGE_SIZE), READ_EXECUTE);
}

void watz_space_wipe_ta_data(struct watz_instance *instance)
{
    const uint32_t own_and_writable = TEE_MATTR_SECURE | TEE_MATTR_UW;
    struct vm_region *region = NULL;
    paddr_t page = 0;

    TAILQ_FOREACH (region, regions_of(instance), link) {
        if ((region->attr & own_and_writable) != own_and_writable ||
            (region->flags & VM_FLAG_EPHEMERAL) || watz_pages_is_ours(region->mobj))
            continue;
        for (size_t at = 0; at < region->size; at += SMALL_PAGE_SIZE)
            if (mobj_get_pa(region->mobj, region->offset + at, 0, &page) == TEE_SUCCESS)
                memzero_explicit(phys_to_virt(page, MEM_AREA_SEC_RAM_OVERALL, SMALL_PAGE_SIZE),
                                 SMALL_PAGE_SIZE);
    }
}

TEE_Result watz_space_reserve_memory(struct watz_instance *instance, size_t limit, vaddr_t *base)
{
    const struct vm_region *highest = TAILQ_LAST(regions_of(instance), vm_region_head);
    vaddr_t window = 0;
    size_t window_size = 0;

    if (instance->memory)
        return TEE_ERROR_BAD_STATE;
    if (limit > LARGEST_MAPPING || (limit & SMALL_PAGE_MASK))
        return TEE_ERROR_BAD_PARAMETERS;

    core_mmu_get_user_va_range(&window, &window_size);
    *base = window + window_size - limit;
    if (highest->va + highest->size + WATZ_SPACE_HOLE > *base)
        return TEE_ERROR_OUT_OF_MEMORY;

    instance->memory = watz_pages_new(limit);
    if (!instance->memory)
        return TEE_ERROR_OUT_OF_MEMORY;
    instance->context->vm_info.va_ceiling = *base;
    return TEE_SUCCESS;
}

/* One region for each growth would make every entry into the TA slower. */
static void merge_highest_regions(struct watz_instance *instance)
{
    struct vm_region *added = TAILQ_LAST(regions_of(instance), vm_region_head);
    struct vm_region *before = TAILQ_PREV(added, vm_region_head, link);

    if (before->mobj != added->mobj)
        return;
    before->size += added->size;
    TAILQ_REMOVE(regions_of(instance), added, link);
    mobj_put(added->mobj);
    free(added);
}

TEE_Result watz_space_grow_memory(struct watz_instance *instance, size_t size)
{
    struct mobj *memory = instance->memory;

    if (!memory)
        return TEE_ERROR_BAD_STATE;
    if (size <= memory->size)
        return TEE_ERROR_BAD_PARAMETERS;

    const size_t old_size = memory->size;
    vaddr_t address = instance->context->vm_info.va_ceiling + old_size;

    TEE_Result result = watz_pages_resize(memory, size);
    if (result != TEE_SUCCESS)
        return result;
    result = vm_map(instance->context, &address, size - old_size, READ_WRITE, 0, memory, old_size);
    if (result != TEE_SUCCESS) {
        watz_pages_resize(memory, old_size);
        return result;
    }
    merge_highest_regions(instance);
    return TEE_SUCCESS;
}
