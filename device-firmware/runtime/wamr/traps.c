/*
 * WAMR's traps. The linker sends compiled code's calls of the helpers that can raise one here first
 * (WAMR_TRAPPING in settings.mk), so that the stack can be walked from their caller.
 */
#include <platform_api_vmcore.h>

#include "runtime/backtrace.h"
#include "runtime/engine.h"

static struct watz_place caller;

/* Compiled code does not look for an exception after a call, so it must never be returned to. */
void watz_wamr_trap(const char *cause)
{
    watz_backtrace_take(&caller);
    watz_engine_exit(WATZ_TRAPPED, 0, cause);
}

#define NOTING_THE_CALLER(call)                                                                    \
    do {                                                                                           \
        caller.instruction = (uintptr_t)__builtin_return_address(0) - 1;                           \
        caller.stack_pointer = (uintptr_t)__builtin_dwarf_cfa();                                   \
        call;                                                                                      \
        caller.instruction = 0;                                                                    \
    } while (0)

typedef void raise_helper(void *instance, uint32_t id);
typedef bool memory_helper(void *instance, uint32_t segment, uint32_t from, uint32_t size,
                           size_t to);
typedef void range_helper(void *instance, uint32_t first, uint32_t second, uint32_t size,
                          uint32_t from, uint32_t to);
typedef void fill_helper(void *instance, uint32_t table, uint32_t size, uintptr_t value,
                         uint32_t to);

raise_helper __real_aot_set_exception_with_id, __wrap_aot_set_exception_with_id;
memory_helper __real_aot_memory_init, __wrap_aot_memory_init;
range_helper __real_aot_table_init, __wrap_aot_table_init;
range_helper __real_aot_table_copy, __wrap_aot_table_copy;
fill_helper __real_aot_table_fill, __wrap_aot_table_fill;

void __wrap_aot_set_exception_with_id(void *instance, uint32_t id)
{
    NOTING_THE_CALLER(__real_aot_set_exception_with_id(instance, id));
}

bool __wrap_aot_memory_init(void *instance, uint32_t segment, uint32_t from, uint32_t size,
                            size_t to)
{
    bool done = false;

    NOTING_THE_CALLER(done = __real_aot_memory_init(instance, segment, from, size, to));
    return done;
}

void __wrap_aot_table_init(void *instance, uint32_t table, uint32_t segment, uint32_t size,
                           uint32_t from, uint32_t to)
{
    NOTING_THE_CALLER(__real_aot_table_init(instance, table, segment, size, from, to));
}

void __wrap_aot_table_copy(void *instance, uint32_t source, uint32_t target, uint32_t size,
                           uint32_t from, uint32_t to)
{
    NOTING_THE_CALLER(__real_aot_table_copy(instance, source, target, size, from, to));
}

void __wrap_aot_table_fill(void *instance, uint32_t table, uint32_t size, uintptr_t value,
                           uint32_t to)
{
    NOTING_THE_CALLER(__real_aot_table_fill(instance, table, size, value, to));
}
