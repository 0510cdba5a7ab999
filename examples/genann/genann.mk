# The Genann example's samples and model. `watz build examples/genann` makes the app.
GENANN := $(BUILD)/examples/genann
GENANN_INCLUDE := -isystem $(SRC)/genann -I$(GENANN) -Iexamples/genann -Iwasi-ra-sdk/include
GENANN_NATIVE := $(addprefix examples/genann/,train/native.c train/training.c model.c rows.c samples.c)

# Every fifth sample is held out of training.
$(GENANN)/iris-training.csv $(GENANN)/iris-held-out.csv: $(GENANN)/iris-%.csv: $(SRC)/genann.stamp
	@mkdir -p $(@D)
	@awk 'NF && (NR % 5 == 0) == ("$*" == "held-out")' $(SRC)/genann/example/iris.data >$@

$(GENANN)/iris-held-out.inc: $(GENANN)/iris-held-out.csv
	@echo '#embed "$(<F)"' >$@

# Without fused multiply-add, Arm and x86 hosts do the same arithmetic as Wasm.
$(GENANN)/train: $(GENANN_NATIVE) $(wildcard examples/genann/*.h examples/genann/*/*.h) \
		$(SRC)/genann.stamp
	$(call logged,genann-trainer,mkdir -p $(@D) && clang-19 -O2 -ffp-contract=off \
		$(GENANN_INCLUDE) $(GENANN_NATIVE) $(SRC)/genann/genann.c -lm -o $@)

$(GENANN)/model.txt: $(GENANN)/train $(GENANN)/iris-training.csv
	$(call logged,genann-model,$< --epochs 2000 <$(word 2,$^) >$@)

.PHONY: tidy-genann
tidy-genann: $(GENANN)/iris-held-out.inc
	$(call logged,$@,clang-tidy-19 --quiet $(wildcard examples/genann/*.c examples/genann/*/*.c) \
		-- -std=gnu23 -Wall -Wextra $(GENANN_INCLUDE))

PRODUCTS += $(GENANN)/iris-held-out.inc $(GENANN)/model.txt
TIDY_TARGETS += tidy-genann
