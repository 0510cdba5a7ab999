/* The app's linear memory, and the one way for a host call to reach it. */
#ifndef WATZ_RUNTIME_LINEAR_MEMORY_H
#define WATZ_RUNTIME_LINEAR_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool watz_memory_reserve(size_t limit);

/* Returns the base, which never moves, or NULL if there is no room for that size. */
uint8_t *watz_memory_grow(size_t size);

/* NULL unless all of the range is the app's. The result may be unaligned. */
uint8_t *watz_app_bytes(uint32_t offset, uint64_t size);

static inline uint32_t watz_load32(const uint8_t *at)
{
    uint32_t value;

    __builtin_memcpy(&value, at, sizeof(value));
    return value;
}

static inline void watz_store32(uint8_t *at, uint32_t value)
{
    __builtin_memcpy(at, &value, sizeof(value));
}

static inline void watz_store64(uint8_t *at, uint64_t value)
{
    __builtin_memcpy(at, &value, sizeof(value));
}

#endif
