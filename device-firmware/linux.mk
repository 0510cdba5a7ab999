# The programs for the board's Linux, and their test programs for the host.
SYSROOT := $(BUILD)/sysroot
SYSROOT_LIBRARIES := $(SYSROOT)/usr/lib/aarch64-linux-gnu

# Needs $(BUILD)/sysroot.stamp. guest-toolchain.cmake has the same flags, and the reason for them.
GUEST_CC := aarch64-linux-gnu-gcc --sysroot=$(SYSROOT) \
	-isystem $(SYSROOT)/usr/include/aarch64-linux-gnu -isystem $(SYSROOT)/usr/include \
	-B$(SYSROOT_LIBRARIES) -L$(SYSROOT_LIBRARIES) -Wl,-rpath-link,$(SYSROOT_LIBRARIES)

AGENT_PROGRAMS := $(BUILD)/linux/bin/watzd $(BUILD)/linux/bin/watzctl $(BUILD)/linux/bin/watz-devd
LINUX_TEST_PROGRAMS := $(addprefix $(BUILD)/linux-tests/bin/, \
	wire-runner door-runner reconcile-test watz-devd)
MOCK_TEE := $(BUILD)/mock-tee/libteec.so.2
MOCK_TEE_FLAGS := -std=c11 -D_GNU_SOURCE -Wall -Wextra -Idevice-firmware -Iwasi-ra-sdk/include

LINUX_FILES := device-firmware/CMakeLists.txt wasi-ra-sdk/include/watz_codes.h $(shell \
	find $(addprefix device-firmware/,wire door agent) -name '*.[ch]' -o -name '*.cmake' \
	-o -name CMakeLists.txt)
LINUX_TEST_FILES := $(foreach file,$(LINUX_FILES),$(if $(findstring /tests/,$(file)),$(file)))
LINUX_CMAKE := cmake -G Ninja -S device-firmware -DTINYCBOR_DIR=$(SRC)/tinycbor

PRODUCTS += $(AGENT_PROGRAMS)
TEST_PRODUCTS += $(LINUX_TEST_PROGRAMS) $(MOCK_TEE)
TIDY_TARGETS += tidy-linux

# libc's linker scripts name /lib, which no package provides.
$(BUILD)/sysroot.stamp: | $(BUILD)/apt/updated
	$(call logged,sysroot,scripts/unpack-debs $(BUILD) $(SYSROOT) with-dependencies \
		'busybox=1:1.37.*' 'tee-supplicant=4.5.*' 'optee-client-dev=4.5.*' \
		'libmosquitto-dev=2.0.*' 'libcurl4-openssl-dev=8.14.*' 'libmbedtls-dev=3.6.*' libc6-dev \
		&& ln -sfn usr/lib $(SYSROOT)/lib && touch $@)

$(BUILD)/linux/build.ninja: device-firmware/guest-toolchain.cmake \
		| $(BUILD)/sysroot.stamp $(SRC)/tinycbor.stamp
	$(call logged,agent-settings,rm -rf $(@D) && $(LINUX_CMAKE) -B $(@D) \
		--toolchain $(ROOT)/$< -DWATZ_SYSROOT=$(SYSROOT) -DCMAKE_BUILD_TYPE=RelWithDebInfo)

$(AGENT_PROGRAMS) &: $(filter-out $(LINUX_TEST_FILES),$(LINUX_FILES)) $(SRC)/tinycbor.stamp \
		$(BUILD)/linux/build.ninja
	$(call logged,agent,ninja -C $(BUILD)/linux && touch -c $(AGENT_PROGRAMS))

$(BUILD)/linux-tests/build.ninja: | $(SRC)/tinycbor.stamp $(SRC)/mbedtls.stamp
	$(call logged,agent-test-settings,$(LINUX_CMAKE) -B $(@D) -DWATZ_TESTS=ON \
		-DMBEDTLS_DIR=$(SRC)/mbedtls -DCMAKE_C_FLAGS='-O1 -g')

$(LINUX_TEST_PROGRAMS) &: $(LINUX_FILES) $(SRC)/tinycbor.stamp $(SRC)/mbedtls.stamp \
		$(BUILD)/linux-tests/build.ninja
	$(call logged,agent-tests,ninja -C $(BUILD)/linux-tests && touch -c $(LINUX_TEST_PROGRAMS))

$(MOCK_TEE): device-firmware/agent/tests/mock_tee.c $(wildcard device-firmware/wire/*.h) \
		$(BUILD)/sysroot.stamp
	$(call logged,mock-tee,mkdir -p $(@D) && $(GUEST_CC) $(MOCK_TEE_FLAGS) -shared -fPIC -o $@ $<)

.PHONY: tidy-linux
tidy-linux: $(AGENT_PROGRAMS) $(LINUX_TEST_PROGRAMS)
	@printf '%s\n' $(filter %.c,$(filter-out $(LINUX_TEST_FILES),$(LINUX_FILES))) | \
		xargs -n 4 -P $$(nproc) clang-tidy-19 --quiet -p $(BUILD)/linux
	@clang-tidy-19 --quiet -p $(BUILD)/linux-tests \
		$(filter-out %/mock_tee.c,$(filter %.c,$(LINUX_TEST_FILES)))
	@clang-tidy-19 --quiet device-firmware/agent/tests/mock_tee.c -- \
		--target=aarch64-linux-gnu --sysroot=$(SYSROOT) $(MOCK_TEE_FLAGS)
