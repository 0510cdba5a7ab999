FIRMWARE_DIR := $(abspath ..)
include $(FIRMWARE_DIR)/wire/sources.mk

global-incdirs_ext-y += $(WIRE_INCLUDE_DIRS) $(CURDIR)/libc $(FIRMWARE_DIR)/runtime/wamr \
	$(addprefix $(WAMR_DIR)/,iwasm/include iwasm/common iwasm/aot shared/platform/include \
		shared/utils shared/mem-alloc)

# These must agree with the compiler's options; the bundle's target names that agreement.
WAMR_FEATURES := AOT=1 SIMD=1 BULK_MEMORY=1 BULK_MEMORY_OPT=1 REF_TYPES=1 CALL_INDIRECT_OVERLONG=1 \
	SHRUNK_MEMORY=0 LOG=0 QUICK_AOT_ENTRY=0 AOT_INTRINSICS=0
cppflags-y += $(addprefix -DWASM_ENABLE_,$(WAMR_FEATURES)) $(WIRE_DEFINITIONS) -DNDEBUG \
	-DBUILD_TARGET_AARCH64 -DBUILD_TARGET=\"AARCH64\" -DWASM_MEM_ALLOC_WITH_USAGE=1 \
	-DWASM_DISABLE_HW_BOUND_CHECK=1 -DBH_MALLOC=wasm_runtime_malloc -DBH_FREE=wasm_runtime_free
cflags-y += -ffunction-sections -fdata-sections -fno-math-errno -include libc_extras.h
cflags-remove-y += -Wdeclaration-after-statement -Waggregate-return -Wswitch-default

srcs-y += $(sort $(wildcard *.[cS] libc/*.[cS]))
srcs-y += $(sort $(wildcard $(FIRMWARE_DIR)/runtime/*.c $(FIRMWARE_DIR)/runtime/*/*.c))
srcs-y += $(WIRE_WRITER_SOURCES) $(WIRE_RUNTIME_SOURCES)

WAMR_SOURCES := $(addprefix $(WAMR_DIR)/iwasm/aot/,aot_intrinsic.c aot_loader.c aot_runtime.c \
		arch/aot_reloc_aarch64.c) \
	$(addprefix $(WAMR_DIR)/iwasm/common/,wasm_c_api.c wasm_exec_env.c wasm_loader_common.c \
		wasm_memory.c wasm_native.c wasm_runtime_common.c) \
	$(addprefix $(WAMR_DIR)/shared/utils/,bh_bitmap.c bh_common.c bh_hashmap.c bh_leb128.c \
		bh_list.c bh_log.c bh_vector.c) \
	$(addprefix $(WAMR_DIR)/shared/mem-alloc/,mem_alloc.c ems/ems_alloc.c ems/ems_gc.c \
		ems/ems_hmu.c ems/ems_kfc.c)
srcs-y += $(WAMR_SOURCES)
$(foreach source,$(WAMR_SOURCES),$(eval cflags-$(source)-y += -w -fno-strict-aliasing))
