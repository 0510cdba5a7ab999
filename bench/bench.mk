# What only `watz bench` needs. It asks for these by name, so that `make setup` stays quick.
BENCH := $(BUILD)/bench

$(BENCH)/kernels: $(wildcard bench/kernels/*.[ch]) $(BUILD)/sysroot.stamp
	$(call logged,native-kernels,mkdir -p $(@D) && $(GUEST_CC) -O3 -static $(filter %.c,$^) -lm -o $@)

$(BENCH)/tee-meter.so: bench/tee-meter.c $(BUILD)/sysroot.stamp
	$(call logged,tee-meter,mkdir -p $(@D) && $(GUEST_CC) -O2 -shared -fPIC $< -o $@)

$(eval $(call tool_ta,crypto-ta,b0,bench/crypto-ta.c $(wildcard device-firmware/ta/crypto_*.c)))
BASELINE_TAS := $(call tool_ta_file,crypto-ta,b0)

# A benchmark's own rules. Its baseline TA joins BASELINE_TAS.
include $(wildcard bench/*/*.mk)

# The defaults, but for what this machine needs to boot: the fixed shared memory would lie in Linux.
$(BENCH)/default-optee.stamp: $(BASELINE_TAS) $(OPTEE_INPUTS)
	+$(call logged,default-optee,$(OPTEE_MAKE) O=$(basename $@) CFG_ARM_GICV3=y \
		CFG_USER_TA_TARGETS=ta_arm64 CFG_CORE_RESERVED_SHM=n EARLY_TA_PATHS='$(BASELINE_TAS)' \
		$(call optee_images,$(basename $@)) && touch $@)
