#include "runtime/engine.h"

#include <wasm_export.h>

#include "runtime/app.h"
#include "runtime/backtrace.h"
#include "runtime/door.h"
#include "runtime/imports.h"
#include "runtime/linear_memory.h"
#include "runtime/port.h"
#include "runtime/wamr/platform.h"
#include "runtime/wasi/wasi.h"

/* Compiled code keeps no frames there. */
#define OPERAND_STACK_SIZE 256U
#define EXPORT_NAME_MAX 255U

static wasm_module_t module;
static wasm_module_inst_t instance;
static bool ran_out_of_memory;

static void *reallocate(mem_alloc_usage_t usage, bool is_fully_mapped, void *block,
                        unsigned int size)
{
    void *result = usage == Alloc_For_LinearMemory ? watz_memory_grow(size)
                                                   : watz_port_reallocate(block, size);

    (void)is_fully_mapped;
    ran_out_of_memory |= !result;
    return result;
}

static void *allocate(mem_alloc_usage_t usage, unsigned int size)
{
    return reallocate(usage, false, NULL, size);
}

static void release(mem_alloc_usage_t usage, void *block)
{
    if (usage == Alloc_For_Runtime)
        watz_port_free(block);
}

static watz_code failure(void)
{
    return ran_out_of_memory || watz_wamr_map_failed() ? WATZ_OUT_OF_MEMORY : WATZ_LOAD_FAILED;
}

static bool add_imports(const struct watz_imports *imports)
{
    return wasm_runtime_register_natives(imports->module, imports->symbols, imports->count);
}

watz_code watz_engine_load(uint8_t *aot, size_t size, struct watz_bytes *code)
{
    static char name[] = "app";
    const LoadArgs load = {.name = name, .wasm_binary_freeable = true};
    RuntimeInitArgs init = {
        .mem_alloc_type = Alloc_With_Allocator,
        .mem_alloc_option.allocator = {.malloc_func = (void *)allocate,
                                       .realloc_func = (void *)reallocate,
                                       .free_func = (void *)release},
    };

    if (!wasm_runtime_full_init(&init) || !add_imports(&watz_wasi_imports) ||
        !add_imports(&watz_path_imports) || !add_imports(&watz_wasi_ra_imports) ||
        !add_imports(&watz_own_imports))
        return failure();
    module = wasm_runtime_load_ex(aot, (uint32_t)size, &load, NULL, 0);
    *code = watz_wamr_code();
    if (!module || !code->size)
        return failure();
    return watz_backtrace_load(WATZ_BYTES(aot, size), *code) ? WATZ_OK : WATZ_OUT_OF_MEMORY;
}

/* Calls an export that takes nothing and gives nothing, or an exit status. False if it has none. */
static bool call_export(const char *name, uint32_t *status)
{
    wasm_function_inst_t function = wasm_runtime_lookup_function(instance, name);
    wasm_valkind_t result_type = WASM_I32;

    if (!function || wasm_func_get_param_count(function, instance) != 0 ||
        wasm_func_get_result_count(function, instance) > 1)
        return false;
    wasm_func_get_result_types(function, instance, &result_type);
    if (result_type != WASM_I32)
        return false;

    wasm_exec_env_t environment = wasm_runtime_get_exec_env_singleton(instance);
    if (!environment || !wasm_runtime_call_wasm(environment, function, 0, status))
        watz_door_exit(failure(), 0, "the module could not be called");
    return true;
}

/* A reactor has no main function, so the first argument, which is signed, names what to call. */
static void call_named_export(uint32_t *status)
{
    struct watz_list arguments = watz_app()->launch.arguments;
    char name[EXPORT_NAME_MAX + 1] = "";
    struct watz_bytes first;

    if (!watz_list_next(&arguments, &first))
        return;
    if (first.size <= EXPORT_NAME_MAX)
        memcpy(name, first.data, first.size);
    if (!name[0] || strcmp(name, "_initialize") == 0 || !call_export(name, status))
        watz_engine_exit(WATZ_LOAD_FAILED, 0,
                         "a reactor's first argument must name an export that has no parameters");
}

static uint32_t run_command_or_reactor(void)
{
    uint32_t status = 0;

    if (call_export("_start", &status))
        return status;
    if (!call_export("_initialize", &status))
        watz_door_exit(WATZ_LOAD_FAILED, 0, "the module exports no `_start` or `_initialize`");
    if (status == 0)
        call_named_export(&status);
    return status;
}

void watz_engine_run(void)
{
    const InstantiationArgs limits = {
        .default_stack_size = OPERAND_STACK_SIZE,
        .max_memory_pages = (uint32_t)(watz_app()->manifest.memory / WATZ_WASM_PAGE_SIZE),
    };
    char cause[128] = "";

    watz_streams_start();
    watz_files_start();
    watz_listeners_start();

    instance = wasm_runtime_instantiate_ex(module, &limits, cause, sizeof(cause));
    if (!instance && failure() == WATZ_OUT_OF_MEMORY)
        watz_door_exit(WATZ_OUT_OF_MEMORY, 0,
                       "the module's initial memory is over its manifest's limit, or does not fit");
    if (!instance)
        watz_door_exit(WATZ_LOAD_FAILED, 0, cause);
    watz_engine_exit(WATZ_OK, run_command_or_reactor(), "");
}

void watz_engine_exit(watz_code code, uint32_t status, const char *cause)
{
    static bool exiting;
    const bool is_first = !exiting;

    exiting = true;
    if (is_first && watz_files_finish() != WASI_SUCCESS && code == WATZ_OK && status == 0)
        watz_door_exit(WATZ_FAILED, 0, "the app's last writes to its volume could not be stored");
    watz_door_exit(code, status, cause);
}
