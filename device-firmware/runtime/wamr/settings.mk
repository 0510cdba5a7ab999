# How WAMR is built, for the TA and the host port alike. CMake reads this too, so keep to plain
# lists. Paths start at WAMR's core folder.

# These must agree with the compiler's options; the bundle's target names that agreement.
WAMR_FEATURES := AOT=1 SIMD=1 BULK_MEMORY=1 BULK_MEMORY_OPT=1 REF_TYPES=1 CALL_INDIRECT_OVERLONG=1 \
	SHRUNK_MEMORY=0 LOG=0 QUICK_AOT_ENTRY=0 AOT_INTRINSICS=0
WAMR_DEFINITIONS := WASM_MEM_ALLOC_WITH_USAGE=1 WASM_DISABLE_HW_BOUND_CHECK=1 \
	BH_MALLOC=wasm_runtime_malloc BH_FREE=wasm_runtime_free
WAMR_TRAPPING := aot_set_exception_with_id aot_memory_init aot_table_init aot_table_copy \
	aot_table_fill
WAMR_INCLUDES := iwasm/include iwasm/common iwasm/aot shared/platform/include shared/utils \
	shared/mem-alloc
WAMR_FILES := iwasm/aot/aot_intrinsic.c iwasm/aot/aot_loader.c iwasm/aot/aot_runtime.c \
	iwasm/common/wasm_c_api.c iwasm/common/wasm_exec_env.c iwasm/common/wasm_loader_common.c \
	iwasm/common/wasm_memory.c iwasm/common/wasm_native.c iwasm/common/wasm_runtime_common.c \
	shared/utils/bh_bitmap.c shared/utils/bh_common.c shared/utils/bh_hashmap.c \
	shared/utils/bh_leb128.c shared/utils/bh_list.c shared/utils/bh_log.c shared/utils/bh_vector.c \
	shared/mem-alloc/mem_alloc.c shared/mem-alloc/ems/ems_alloc.c shared/mem-alloc/ems/ems_gc.c \
	shared/mem-alloc/ems/ems_hmu.c shared/mem-alloc/ems/ems_kfc.c
