/* Drives WAMR's loader and code generator. */
#include "aotc.h"
#include "wire/stack_map.h"

#include <aot_emit_aot_file.h>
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

    if (!wasm_runtime_memory_init(Alloc_With_System_Allocator, NULL))
        refuse("WAMR's loader did not start.");

    WASMModule *module =
        wasm_loader_load(wasm.data, (uint32_t)wasm.size, &arguments, error, sizeof(error));

    if (!module)
        refuse_load_error(error);
    return module;
}

void validate(struct bytes wasm)
{
    load(wasm);
}

static _Noreturn void refuse_compile_error(void)
{
    const char *error = aot_get_last_error();

    refuse("The module could not be compiled: %.*s", (int)strcspn(error, "\n"), error);
}

static void translate(AOTCompContext *context)
{
    /* The optimiser runs here, after the tuning, and not within WAMR's call. */
    context->optimize = false;
    if (!aot_compile_wasm(context))
        refuse_compile_error();
    tune(context);
    aot_apply_llvm_new_pass_manager(context, context->module);
}

static struct bytes emit(AOTCompContext *context, AOTCompData *data, struct bytes wasm)
{
    AOTObjectData *object = aot_obj_data_create(context);
    const uint32_t size = object ? aot_get_aot_file_size(context, data, object) : 0;

    if (!size)
        refuse_compile_error();

    const struct bytes map =
        stack_map(wasm, data->import_func_count, aot_obj_data_get_binary(object));
    const uint32_t head[] = {WATZ_AOT_CUSTOM_SECTION, (uint32_t)map.size};
    const size_t head_at = align_uint(size, 4), map_at = head_at + sizeof(head);
    uint8_t *aot = calloc(map_at + map.size, 1);

    if (!aot)
        refuse("The compiler is out of memory.");
    if (!aot_emit_aot_file_buf_ex(context, data, object, aot, size))
        refuse_compile_error();
    memcpy(aot + head_at, head, sizeof(head));
    memcpy(aot + map_at, map.data, map.size);
    return (struct bytes){aot, map_at + map.size};
}

struct bytes compile(struct bytes wasm, enum target target, enum effort effort,
                     const char *stack_report)
{
    /* The bundle's target name stands for these: change it when code needs another runtime. */
    AOTCompOption options = {
        .target_arch = target == TARGET_BOARD ? "aarch64v8" : "x86_64",
        .target_abi = "gnu",
        .target_cpu = target == TARGET_BOARD ? "cortex-a53" : "x86-64-v2",
        .output_format = AOT_FORMAT_FILE,
        .opt_level = effort == EFFORT_FULL ? 3 : 0,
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
    WASMModule *module = load(wasm);

    if (!aot_compiler_init())
        refuse("WAMR's compiler did not start.");

    AOTCompData *data = aot_create_comp_data(module, options.target_arch, false);
    AOTCompContext *context = data ? aot_create_comp_context(data, &options) : NULL;
    if (!context)
        refuse_compile_error();
    translate(context);

    const struct bytes aot = emit(context, data, wasm);
    stack_report_check();
    return aot;
}
