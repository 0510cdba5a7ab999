# The AOT compiler, and the C library that `watz build` links apps with.
AOTC := $(BUILD)/aotc/watz-aotc
WASI_SYSROOT := $(BUILD)/wasi-sysroot.stamp
AOTC_SOURCES := $(wildcard wasi-ra-sdk/compiler/*)

# What `watz build` needs, and the files that decide what it makes.
WATZ_BUILD := $(WASI_SYSROOT) $(wildcard wasi-ra-sdk/include/*.h) \
	$(addprefix wasi-ra-sdk/watz_sdk/,build.py project.py)

$(AOTC): $(AOTC_SOURCES) $(SRC)/wamr.stamp
	$(call logged,compiler,cmake -G Ninja -S wasi-ra-sdk/compiler -B $(@D) -DWAMR_DIR=$(SRC)/wamr \
		-DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 && \
		cmake --build $(@D) && touch $@)

$(WASI_SYSROOT): | $(BUILD)/apt/updated
	$(call logged,wasi-libc,scripts/unpack-debs $(BUILD) $(basename $@) alone \
		'wasi-libc=0.0~git20241209.574b88d-*' && touch $@)

.PHONY: tidy-compiler
tidy-compiler: $(AOTC)
	$(call logged,$@,clang-tidy-19 --quiet -p $(<D) $(filter %.c,$(AOTC_SOURCES)))

PRODUCTS += $(AOTC) $(WASI_SYSROOT)
TIDY_TARGETS += tidy-compiler

include examples/genann/genann.mk
