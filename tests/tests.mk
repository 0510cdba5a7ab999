# The TAs with which the board tests try the PTA: one under another UUID, one under WATZ's.
$(eval $(call tool_ta,other-ta,a0,tests/board/programs/probe_ta.c))
$(eval $(call tool_ta,escaped-ta,17,tests/board/programs/probe_ta.c))

TEST_PRODUCTS += $(call tool_ta_file,other-ta,a0) $(call tool_ta_file,escaped-ta,17)
