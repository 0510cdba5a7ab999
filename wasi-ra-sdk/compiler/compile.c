/* Drives WAMR's loader and code generator. */
#include "aotc.h"

#include <aot_export.h>
#include <wasm_loader.h>
#include <wasm_memory.h>

/* WAMR's BH_VPRINTF. It only narrates; errors come back through its calls. */
int discard_log(const char *format, va_list arguments)
{
    (void)format;
    (void)arguments;
    return 0;
}

static WASMModule *load(struct bytes wasm)
{
    char error[192] = "";
    LoadArgs arguments = {.name = "", .no_resolve = true};
    WASMModule *module =
        wasm_loader_load(wasm.data, (uint32_t)wasm.size, &arguments, error, sizeof(error));

    if (!module)
        refuse_load_error(error);
    return module;
}

static _Noreturn void refuse_compile_error(void)
{
    const char *error = aot_get_last_error();

    refuse("The module could not be compiled: %.*s", (int)strcspn(error, "\n"), error);
}

struct bytes compile(struct bytes wasm, enum target target, const char *stack_report)
{
    /* The bundle's target name stands for these: change it when code needs another runtime. */
    AOTCompOption options = {
        .target_arch = target == TARGET_BOARD ? "aarch64v8" : "x86_64",
        .target_abi = "gnu",
        .target_cpu = target == TARGET_BOARD ? "cortex-a53" : "x86-64-v2",
        .output_format = AOT_FORMAT_FILE,
        .opt_level = 3,
        .size_level = 3,
        .enable_simd = true,
        .enable_bulk_memory = true,
        .enable_bulk_memory_opt = true,
        .enable_ref_types = true,
        .enable_call_indirect_overlong = true,
        /* The MMU guards memory. An address is a u32 plus a u32, added in 64 bits. */
        .bounds_checks = 0,
        /* Left unset, this would follow bounds_checks. */
        .stack_bounds_checks = 1,
        .stack_usage_file = stack_report,
        /* This also keeps calls from becoming jumps, so endless recursion traps and never spins. */
        .disable_llvm_lto = true,
    };

    if (!wasm_runtime_memory_init(Alloc_With_System_Allocator, NULL) || !aot_compiler_init())
        refuse("WAMR's compiler did not start.");

    aot_comp_data_t data = aot_create_comp_data(load(wasm), options.target_arch, false);
    aot_comp_context_t context = data ? aot_create_comp_context(data, &options) : NULL;
    if (!context || !aot_compile_wasm(context))
        refuse_compile_error();

    uint32_t size = 0;
    uint8_t *aot = aot_emit_aot_file_buf(context, data, &size);
    if (!aot)
        refuse_compile_error();
    stack_report_check();
    return (struct bytes){aot, size};
}
