# `watz bench storage`
$(eval $(call tool_ta,storage-ta,b3,bench/storage/baseline-ta.c))
$(call tool_ta_file,storage-ta,b3): bench/storage/workload.h
BASELINE_TAS += $(call tool_ta_file,storage-ta,b3)

$(BENCH)/cpu-meter: bench/storage/cpu-meter.c $(BUILD)/sysroot.stamp
	$(call logged,cpu-meter,mkdir -p $(@D) && $(GUEST_CC) -O2 -Wall -Wextra $< -o $@)
