$(BENCH)/genann: bench/genann/main.c $(addprefix examples/genann/,rows.c samples.c) \
		$(SRC)/genann.stamp $(BUILD)/sysroot.stamp
	$(call logged,baseline-genann,mkdir -p $(@D) && $(GUEST_CC) -O3 -static $(GENANN_INCLUDE) \
		$(filter %.c,$^) $(SRC)/genann/genann.c -lm -o $@)

.PHONY: tidy-genann-bench
tidy-genann-bench: $(SRC)/genann.stamp
	$(call logged,$@,clang-tidy-19 --quiet bench/genann/main.c -- -Wall -Wextra $(GENANN_INCLUDE))
TIDY_TARGETS += tidy-genann-bench
