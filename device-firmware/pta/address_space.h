/* An instance's mappings. Linear memory is the highest, so nothing lies where it can overrun. */
#ifndef WATZ_PTA_ADDRESS_SPACE_H
#define WATZ_PTA_ADDRESS_SPACE_H

#include "pta/instance.h"

#define WATZ_SPACE_HOLE (16UL * SMALL_PAGE_SIZE)

TEE_Result watz_space_map(struct watz_instance *instance, size_t size, vaddr_t *address);
TEE_Result watz_space_unmap(struct watz_instance *instance, vaddr_t address);

/* Returns the mapping that watz_space_map() made at `address`, or NULL. */
const struct vm_region *watz_space_find(struct watz_instance *instance, vaddr_t address);

TEE_Result watz_space_make_executable(struct watz_instance *instance, vaddr_t address, size_t size);

/* The TA's own variables, heap and stack, which OP-TEE would free as they are. */
void watz_space_wipe_ta_data(struct watz_instance *instance);

TEE_Result watz_space_reserve_memory(struct watz_instance *instance, size_t limit, vaddr_t *base);
TEE_Result watz_space_grow_memory(struct watz_instance *instance, size_t size);

#endif
