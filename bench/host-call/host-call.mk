$(eval $(call tool_ta,ree-time-ta,c1,bench/host-call/ree-time-ta.c))
BASELINE_TAS += $(call tool_ta_file,ree-time-ta,c1)
