# The Genann example's sample tables and model. `watz build examples/genann` makes the app.
GENANN := $(BUILD)/examples/genann
GENANN_TABLES := $(GENANN)/iris-training.inc $(GENANN)/iris-held-out.inc
GENANN_INCLUDE := -isystem $(SRC)/genann -I$(GENANN) -Iwasi-ra-sdk/include

$(GENANN_TABLES): $(GENANN)/iris-%.inc: examples/genann/split.awk $(SRC)/genann.stamp
	@mkdir -p $(@D)
	@awk -v part=$* -f $< $(SRC)/genann/example/iris.data >$@

# Without fused multiply-add, Arm and x86 hosts do the same arithmetic.
$(GENANN)/train: $(addprefix examples/genann/,train.c model.c model.h iris.h) $(GENANN_TABLES)
	$(call logged,genann-trainer,clang-19 -O2 -ffp-contract=off $(GENANN_INCLUDE) \
		$(filter %.c,$^) $(SRC)/genann/genann.c -lm -o $@)

$(GENANN)/model.bin: $(GENANN)/train
	$(call logged,genann-model,$< $@)

.PHONY: tidy-genann
tidy-genann: $(GENANN_TABLES)
	$(call logged,$@,clang-tidy-19 --quiet $(wildcard examples/genann/*.c examples/genann/tests/*.c) \
		-- -Wall -Wextra $(GENANN_INCLUDE))

PRODUCTS += $(GENANN_TABLES) $(GENANN)/model.bin
TIDY_TARGETS += tidy-genann
