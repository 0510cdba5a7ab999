# The programs for the board's Linux, and their test programs for the host.
SYSROOT := $(BUILD)/sysroot
SYSROOT_LIBRARIES := $(SYSROOT)/usr/lib/aarch64-linux-gnu

# Needs $(BUILD)/sysroot.stamp. guest-toolchain.cmake has the same flags, and the reason for them.
GUEST_CC := aarch64-linux-gnu-gcc --sysroot=$(SYSROOT) \
	-isystem $(SYSROOT)/usr/include/aarch64-linux-gnu -isystem $(SYSROOT)/usr/include \
	-B$(SYSROOT_LIBRARIES) -L$(SYSROOT_LIBRARIES) -Wl,-rpath-link,$(SYSROOT_LIBRARIES)

AGENT_PROGRAMS := $(BUILD)/linux/bin/watzd $(BUILD)/linux/bin/watzctl $(BUILD)/linux/bin/watz-devd
LINUX_TEST_PROGRAMS := $(addprefix $(BUILD)/linux-tests/bin/, \
	wire-runner door-runner reconcile-test watz-devd watzctl watzd hostile-watzctl)
HOSTILE_AGENT := $(BUILD)/linux/bin/hostile-watzctl
HOST_PORT := $(BUILD)/host/bin/watzctl
MOCK_TEE := $(BUILD)/mock-tee/libteec.so.2
MOCK_TEE_FLAGS := -std=c11 -D_GNU_SOURCE -Wall -Wextra -Idevice-firmware -Iwasi-ra-sdk/include

LINUX_FILES := device-firmware/CMakeLists.txt wasi-ra-sdk/include/watz_codes.h $(shell \
	find $(addprefix device-firmware/,wire door agent) -name '*.[ch]' -o -name '*.cmake' \
	-o -name CMakeLists.txt)
HOST_PORT_FILES := $(shell find $(addprefix device-firmware/,runtime host) -name tests -prune -o \
	-type f -print)
HOST_SOURCES := $(SRC)/tinycbor.stamp $(SRC)/mbedtls.stamp $(SRC)/wamr.stamp
LINUX_TEST_FILES := $(foreach file,$(LINUX_FILES),$(if $(findstring /tests/,$(file)),$(file)))
LINUX_CMAKE := cmake -G Ninja -S device-firmware -DTINYCBOR_DIR=$(SRC)/tinycbor
HOST_CMAKE := $(LINUX_CMAKE) -DWATZ_HOST=ON -DMBEDTLS_DIR=$(SRC)/mbedtls -DWAMR_DIR=$(SRC)/wamr

PRODUCTS += $(AGENT_PROGRAMS) $(HOST_PORT)
TEST_PRODUCTS += $(LINUX_TEST_PROGRAMS) $(MOCK_TEE) $(HOSTILE_AGENT)
TIDY_TARGETS += tidy-linux tidy-host tidy-test-apps

# libc's linker scripts name /lib, which no package provides.
$(BUILD)/sysroot.stamp: | $(BUILD)/apt/updated
	$(call logged,sysroot,scripts/unpack-debs $(BUILD) $(SYSROOT) with-dependencies \
		'busybox=1:1.37.*' 'tee-supplicant=4.5.*' 'optee-client-dev=4.5.*' \
		'libmosquitto-dev=2.0.*' 'libcurl4-openssl-dev=8.14.*' 'libmbedtls-dev=3.6.*' libc6-dev \
		'libssl-dev=3.*' 'libzstd-dev=1.5.*' \
		&& ln -sfn usr/lib $(SYSROOT)/lib && touch $@)

$(BUILD)/linux/build.ninja: device-firmware/guest-toolchain.cmake \
		| $(BUILD)/sysroot.stamp $(SRC)/tinycbor.stamp
	$(call logged,agent-settings,rm -rf $(@D) && $(LINUX_CMAKE) -B $(@D) \
		--toolchain $(ROOT)/$< -DWATZ_SYSROOT=$(SYSROOT) -DCMAKE_BUILD_TYPE=RelWithDebInfo)

$(AGENT_PROGRAMS) &: $(filter-out $(LINUX_TEST_FILES),$(LINUX_FILES)) $(SRC)/tinycbor.stamp \
		$(BUILD)/linux/build.ninja
	$(call logged,agent,ninja -C $(BUILD)/linux && touch -c $(AGENT_PROGRAMS))

$(HOSTILE_AGENT): device-firmware/agent/tests/hostile_agent.c $(AGENT_PROGRAMS)
	$(call logged,hostile-agent,ninja -C $(BUILD)/linux hostile-watzctl && touch -c $@)

$(BUILD)/host/build.ninja: device-firmware/linux.mk | $(HOST_SOURCES)
	$(call logged,host-port-settings,$(HOST_CMAKE) -B $(@D) -DCMAKE_C_FLAGS='-O2 -g' && touch $@)

$(HOST_PORT): $(filter-out $(LINUX_TEST_FILES),$(LINUX_FILES)) $(HOST_PORT_FILES) $(HOST_SOURCES) \
		$(BUILD)/host/build.ninja
	$(call logged,host-port,ninja -C $(BUILD)/host watzctl && touch -c $@)

$(BUILD)/linux-tests/build.ninja: device-firmware/linux.mk | $(HOST_SOURCES) $(BUILD)/sysroot.stamp
	$(call logged,agent-test-settings,$(HOST_CMAKE) -B $(@D) -DWATZ_TESTS=ON \
		-DTEE_CLIENT_HEADER=$(SYSROOT)/usr/include/tee_client_api.h \
		-DCMAKE_C_FLAGS='-O1 -g' && touch $@)

$(LINUX_TEST_PROGRAMS) &: $(LINUX_FILES) $(HOST_PORT_FILES) $(HOST_SOURCES) \
		$(BUILD)/linux-tests/build.ninja
	$(call logged,agent-tests,ninja -C $(BUILD)/linux-tests && touch -c $(LINUX_TEST_PROGRAMS))

$(MOCK_TEE): device-firmware/agent/tests/mock_tee.c $(wildcard device-firmware/wire/*.h) \
		$(BUILD)/sysroot.stamp
	$(call logged,mock-tee,mkdir -p $(@D) && $(GUEST_CC) $(MOCK_TEE_FLAGS) -shared -fPIC -o $@ $<)

.PHONY: tidy-linux tidy-host tidy-test-apps
tidy-test-apps: $(WASI_SYSROOT)
	@clang-tidy-19 --quiet $(wildcard device-firmware/runtime/tests/programs/*.c) \
		bench/host-call/main.c -- --target=wasm32-wasi --sysroot=$(BUILD)/wasi-sysroot/usr \
		-Iwasi-ra-sdk/include

tidy-host: $(HOST_PORT)
	@printf '%s\n' $(filter %.c,$(HOST_PORT_FILES)) | \
		xargs -n 4 -P $$(nproc) clang-tidy-19 --quiet -p $(BUILD)/host

tidy-linux: $(AGENT_PROGRAMS) $(LINUX_TEST_PROGRAMS)
	@printf '%s\n' $(filter %.c,$(filter-out $(LINUX_TEST_FILES),$(LINUX_FILES))) | \
		xargs -n 4 -P $$(nproc) clang-tidy-19 --quiet -p $(BUILD)/linux
	@clang-tidy-19 --quiet -p $(BUILD)/linux-tests \
		$(filter-out %/mock_tee.c,$(filter %.c,$(LINUX_TEST_FILES)))
	@clang-tidy-19 --quiet device-firmware/agent/tests/mock_tee.c -- \
		--target=aarch64-linux-gnu --sysroot=$(SYSROOT) $(MOCK_TEE_FLAGS)
