/* The clock and the memory of port.h, on Linux. */
#include "host/port.h"

#include "wire/bundle.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

/* A 32-bit address, a 32-bit offset, and the widest access. */
#define GUARDED_SIZE ((8ULL << 30) + WATZ_WASM_PAGE_SIZE)

#if defined(__x86_64__)
const char watz_port_target[] = "x86_64-wamr2.4.3-1";
/* Compiled code holds 32-bit addresses of its own constants. */
#define MAP_NEAR MAP_32BIT
#else
const char watz_port_target[] = WATZ_BOARD_TARGET;
#define MAP_NEAR 0
#endif

static uint8_t *linear_memory;

uint64_t watz_port_monotonic_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void *watz_port_reallocate(void *block, size_t size)
{
    return realloc(block, size);
}

void watz_port_free(void *block)
{
    free(block);
}

static void *map(size_t size, int protection, int flags)
{
    void *pages = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

    return pages == MAP_FAILED ? NULL : pages;
}

void *watz_port_map(size_t size)
{
    return map(size, PROT_READ | PROT_WRITE, MAP_NEAR);
}

void watz_port_unmap(void *pages, size_t size)
{
    munmap(pages, size);
}

uint8_t *watz_port_reserve_memory(size_t limit)
{
    (void)limit;
    return linear_memory = map(GUARDED_SIZE, PROT_NONE, MAP_NORESERVE);
}

bool watz_port_grow_memory(size_t size)
{
    return mprotect(linear_memory, size, PROT_READ | PROT_WRITE) == 0;
}

bool watz_host_is_guarded(const void *address)
{
    return (uintptr_t)address - (uintptr_t)linear_memory < GUARDED_SIZE;
}
