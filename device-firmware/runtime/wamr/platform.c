/* WAMR's platform layer, on port.h. */
#include "runtime/wamr/platform.h"

#include <platform_api_vmcore.h>

#include "runtime/port.h"

/* Host calls run on the app's stack unchecked, so compiled code must leave them this much. */
#define HOST_CALL_STACK (32U * 1024)

static struct watz_bytes code;
static bool map_failed;

struct watz_bytes watz_wamr_code(void)
{
    return code;
}

bool watz_wamr_map_failed(void)
{
    return map_failed;
}

uint8 *os_thread_get_stack_boundary(void)
{
    return watz_port_stack_start() + HOST_CALL_STACK;
}

void *os_mmap(void *hint, size_t size, int protection, int flags, os_file_handle file)
{
    void *pages = watz_port_map(size);

    (void)hint, (void)flags, (void)file;
    map_failed |= !pages;
    if (pages)
        os_mprotect(pages, size, protection);
    return pages;
}

int os_mprotect(void *pages, size_t size, int protection)
{
    if (protection & MMAP_PROT_EXEC)
        code = WATZ_BYTES(pages, size);
    return 0;
}

void os_munmap(void *pages, size_t size)
{
    watz_port_unmap(pages, size);
}

/* The seal makes the caches coherent. */
void os_dcache_flush(void)
{
}

void os_icache_flush(void *start, size_t size)
{
    (void)start, (void)size;
}

void os_thread_jit_write_protect_np(bool enabled)
{
    (void)enabled;
}

/* WAMR's messages could tell of the app, and the console is not secret. */
int os_printf(const char *format, ...)
{
    (void)format;
    return 0;
}

int os_vprintf(const char *format, va_list arguments)
{
    (void)format, (void)arguments;
    return 0;
}

void *os_malloc(unsigned size)
{
    return watz_port_reallocate(NULL, size);
}

void *os_realloc(void *block, unsigned size)
{
    return watz_port_reallocate(block, size);
}

void os_free(void *block)
{
    watz_port_free(block);
}

uint64 os_time_get_boot_us(void)
{
    return watz_port_monotonic_ns() / 1000;
}

int bh_platform_init(void)
{
    return 0;
}

void bh_platform_destroy(void)
{
}

/* There is one thread, so there is nothing to lock. */
korp_tid os_self_thread(void)
{
    return 1;
}

#define SUCCEEDS(function)                                                                         \
    int function(korp_mutex *mutex)                                                                \
    {                                                                                              \
        (void)mutex;                                                                               \
        return 0;                                                                                  \
    }

SUCCEEDS(os_mutex_init)
SUCCEEDS(os_mutex_destroy)
SUCCEEDS(os_mutex_lock)
SUCCEEDS(os_mutex_unlock)
