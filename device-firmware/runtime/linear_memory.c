#include "runtime/linear_memory.h"

#include "runtime/port.h"

static struct {
    uint8_t *base;
    size_t size;
    size_t limit;
} memory;

bool watz_memory_reserve(size_t limit)
{
    memory.base = watz_port_reserve_memory(limit);
    memory.limit = limit;
    return memory.base != NULL;
}

uint8_t *watz_memory_grow(size_t size)
{
    if (size > memory.size) {
        if (size > memory.limit || !watz_port_grow_memory(size))
            return NULL;
        memory.size = size;
    }
    return memory.base;
}

uint8_t *watz_app_bytes(uint32_t offset, uint64_t size)
{
    return size <= memory.size && offset <= memory.size - size ? memory.base + offset : NULL;
}
