BZIP2_LIBRARY := $(addprefix $(SRC)/bzip2/, \
	bzlib.c blocksort.c compress.c decompress.c huffman.c crctable.c randtable.c)

$(BENCH)/bzip2: bench/bzip2/main.c $(SRC)/bzip2.stamp $(BUILD)/sysroot.stamp
	$(call logged,baseline-bzip2,mkdir -p $(@D) && \
		$(GUEST_CC) -O3 -static -I$(SRC)/bzip2 $< $(BZIP2_LIBRARY) -o $@)

.PHONY: tidy-bzip2
tidy-bzip2: $(SRC)/bzip2.stamp
	$(call logged,$@,clang-tidy-19 --quiet bench/bzip2/main.c -- -Wall -Wextra -isystem $(SRC)/bzip2)
TIDY_TARGETS += tidy-bzip2
