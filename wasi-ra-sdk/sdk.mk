# The AOT compiler, and the C library that `watz build` links apps with.
AOTC := $(BUILD)/aotc/watz-aotc
WASI_SYSROOT := $(BUILD)/wasi-sysroot.stamp
AOTC_SOURCES := $(wildcard wasi-ra-sdk/compiler/*)

# Prerequisites for a rule that runs `watz build`.
APP_TOOLCHAIN := $(WASI_SYSROOT) $(BUILD)/aotc.stamp $(wildcard wasi-ra-sdk/include/*.h) \
	$(addprefix wasi-ra-sdk/watz_sdk/,toolchains/clang.py project.py)

# `watz build` only checks modules with the compiler, so a new one does not outdate them.
$(BUILD)/aotc.stamp: | $(AOTC)
	@touch $@

$(AOTC): $(AOTC_SOURCES) device-firmware/wire/stack_map.h $(SRC)/wamr.stamp
	$(call logged,compiler,cmake -G Ninja -S wasi-ra-sdk/compiler -B $(@D) -DWAMR_DIR=$(SRC)/wamr \
		-DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 && \
		cmake --build $(@D) && touch $@)

$(WASI_SYSROOT): | $(BUILD)/apt/updated
	$(call logged,wasi-libc,scripts/unpack-debs $(BUILD) $(basename $@) alone \
		'wasi-libc=0.0~git20241209.574b88d-*' && touch $@)

.PHONY: tidy-compiler
tidy-compiler: $(AOTC)
	$(call logged,$@,clang-tidy-19 --quiet -p $(<D) $(filter %.c %.cpp,$(AOTC_SOURCES)) && \
		clang-tidy-19 --quiet wasi-ra-sdk/tests/confine_probe.c -- -Iwasi-ra-sdk/compiler)

.PHONY: tidy-kernels
tidy-kernels:
	$(call logged,$@,clang-tidy-19 --quiet $(wildcard bench/kernels/*.c) -- -Wall -Wextra)

PRODUCTS += $(AOTC) $(WASI_SYSROOT)
TIDY_TARGETS += tidy-compiler tidy-kernels

include examples/genann/genann.mk
