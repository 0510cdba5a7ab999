# clang-tidy for the C that OP-TEE's rules, or no rule at all, build.
TIDY_OPTEE := device-firmware/tools/tidy-optee-build
TIDY := clang-tidy-19 --quiet

.PHONY: tidy-pta tidy-ta tidy-tool-tas tidy-guest-tools tidy-apps
TIDY_TARGETS += tidy-pta tidy-ta tidy-tool-tas tidy-guest-tools tidy-apps

tidy-pta: $(BOARD)/small/optee.stamp
	$(call logged,$@,$(TIDY_OPTEE) $(BOARD)/small/optee $(SRC)/optee)

tidy-ta: $(WATZ_TA)
	$(call logged,$@,$(TIDY_OPTEE) $(BOARD)/ta device-firmware/ta)

tidy-tool-tas: $(call tool_ta_file,other-ta,a0) $(BASELINE_TAS)
	$(call logged,$@,$(foreach ta,$^,$(TIDY_OPTEE) $(dir $(ta)) device-firmware/tools/ta &&) true)

tidy-guest-tools: $(BUILD)/sysroot.stamp
	$(call logged,$@,$(TIDY) device-firmware/tools/tee-call.c bench/tee-meter.c -- \
		--target=aarch64-linux-gnu --sysroot=$(SYSROOT))

tidy-apps: $(WASI_SYSROOT)
	$(call logged,$@,$(TIDY) $(wildcard bench/kernels/*.c bench/attest-app/*.c) \
		$(filter-out %_ta.c,$(wildcard tests/board/programs/*.c)) -- \
		--target=wasm32-wasi --sysroot=$(basename $(WASI_SYSROOT))/usr -Iwasi-ra-sdk/include)
