# The volume's test programs, and the library that cuts the power.
VOLUME_DIR := device-firmware/runtime/volume
VOLUME_TESTS := $(BUILD)/volume-tests
VOLUME_FLAGS := -std=c11 -D_GNU_SOURCE -g -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion \
	-Idevice-firmware -Iwasi-ra-sdk/include -isystem $(SRC)/mbedtls/include \
	-DMBEDTLS_CONFIG_FILE=\"$(ROOT)/$(VOLUME_DIR)/tests/mbedtls_config.h\"
VOLUME_SANITIZED := $(VOLUME_FLAGS) -O1 -Werror -fsanitize=address,undefined -fno-sanitize-recover=all

$(VOLUME_TESTS)/mbedtls.o: $(SRC)/mbedtls.stamp $(VOLUME_DIR)/tests/mbedtls_config.h
	$(call logged,volume-cipher,mkdir -p $(@D) && $(CC) $(VOLUME_FLAGS) -O2 -w -r -o $@ $(patsubst \
		%,$(SRC)/mbedtls/library/%.c,aes aesni block_cipher constant_time gcm platform_util sha256))

VOLUME_RUNNER_SOURCES := $(wildcard $(VOLUME_DIR)/*.c) \
	$(addprefix $(VOLUME_DIR)/tests/,runner.c surroundings.c) \
	$(addprefix device-firmware/,door/sealed_keys.c door/storage.c host/port_storage.c \
		host/record.c wire/identity.c wire/standing.c wire/mbedtls/symmetric.c)
$(VOLUME_TESTS)/volume-runner: $(VOLUME_RUNNER_SOURCES) $(VOLUME_TESTS)/mbedtls.o $(wildcard \
		$(VOLUME_DIR)/*.h $(VOLUME_DIR)/tests/*.h $(patsubst %,device-firmware/%/*.h,runtime door host wire))
	$(call logged,volume-runner,$(CC) $(VOLUME_SANITIZED) $(filter %.c %.o,$^) -o $@)

RECORD_LOG_SOURCES := $(addprefix device-firmware/boards/qemu/optee/, \
	record_log.c tests/record_log_test.c)
$(VOLUME_TESTS)/record-log-test: $(RECORD_LOG_SOURCES) $(wildcard device-firmware/boards/qemu/optee/*.h)
	$(call logged,record-log-test,mkdir -p $(@D) && \
		$(CC) $(VOLUME_SANITIZED) $(RECORD_LOG_SOURCES) -o $@)

$(VOLUME_TESTS)/power-cut.so: $(VOLUME_DIR)/tests/power_cut.c
	$(call logged,power-cut,mkdir -p $(@D) && $(CC) $(VOLUME_FLAGS) -O2 -shared -fPIC $< -o $@)

$(VOLUME_TESTS)/power-cut-guest.so: $(VOLUME_DIR)/tests/power_cut.c $(BUILD)/sysroot.stamp
	$(call logged,power-cut-guest,mkdir -p $(@D) && $(GUEST_CC) $(VOLUME_FLAGS) -O2 -shared -fPIC $< -o $@)

TEST_PRODUCTS += $(addprefix $(VOLUME_TESTS)/, \
	volume-runner record-log-test power-cut.so power-cut-guest.so)
TIDY_TARGETS += tidy-volume

.PHONY: tidy-volume
tidy-volume: $(SRC)/mbedtls.stamp
	@clang-tidy-19 --quiet $(filter $(VOLUME_DIR)/tests/%,$(VOLUME_RUNNER_SOURCES)) $(RECORD_LOG_SOURCES) \
		$(VOLUME_DIR)/tests/power_cut.c -- $(VOLUME_FLAGS)
