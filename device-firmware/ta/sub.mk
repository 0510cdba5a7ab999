FIRMWARE_DIR := $(abspath ..)
include $(FIRMWARE_DIR)/wire/sources.mk
include $(FIRMWARE_DIR)/runtime/wamr/settings.mk

global-incdirs_ext-y += $(WIRE_INCLUDE_DIRS) $(CURDIR)/libc $(FIRMWARE_DIR)/runtime/wamr \
	$(addprefix $(WAMR_DIR)/,$(WAMR_INCLUDES))

cppflags-y += $(addprefix -DWASM_ENABLE_,$(WAMR_FEATURES)) $(addprefix -D,$(WAMR_DEFINITIONS)) \
	$(WIRE_DEFINITIONS) -DNDEBUG -DBUILD_TARGET_AARCH64 -DBUILD_TARGET=\"AARCH64\"
cflags-y += -ffunction-sections -fdata-sections -fno-math-errno -include libc_extras.h
cflags-remove-y += -Wdeclaration-after-statement -Waggregate-return -Wswitch-default

srcs-y += $(sort $(wildcard *.[cS] libc/*.[cS]))
srcs-y += $(filter-out $(FIRMWARE_DIR)/runtime/tests/%, \
	$(sort $(wildcard $(FIRMWARE_DIR)/runtime/*.c $(FIRMWARE_DIR)/runtime/*/*.c)))
srcs-y += $(WIRE_WRITER_SOURCES) $(WIRE_RUNTIME_SOURCES)
# Without the last, the compiler would turn its loops into calls of itself.
cflags-libc/memory.c-y += -O2 -mgeneral-regs-only -mno-strict-align -fno-stack-protector \
	-fno-tree-loop-distribute-patterns

WAMR_SOURCES := $(addprefix $(WAMR_DIR)/,$(WAMR_FILES) iwasm/aot/arch/aot_reloc_aarch64.c)
srcs-y += $(WAMR_SOURCES)
$(foreach source,$(WAMR_SOURCES),$(eval cflags-$(source)-y += -w -fno-strict-aliasing))
