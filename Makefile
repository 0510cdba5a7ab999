# `make demo`, `make test` and `make setup` each work on a fresh Debian or Ubuntu machine.
ROOT := $(CURDIR)
BUILD := $(ROOT)/build
SRC := $(BUILD)/src
BIN := $(ROOT)/.venv/bin

.DELETE_ON_ERROR:
.DEFAULT_GOAL := setup

# Each included file adds to these: what `make setup` builds, what only the tests need, and
# the targets that run clang-tidy.
PRODUCTS :=
TEST_PRODUCTS :=
TIDY_TARGETS :=

# $(call logged,NAME,COMMAND) prints one line, and the command's output only if it fails.
logged = @mkdir -p $(BUILD)/logs; echo "  building $(1)"; \
	($(2)) >$(BUILD)/logs/$(1).log 2>&1 || { tail -n 40 $(BUILD)/logs/$(1).log; exit 1; }

$(BUILD)/apt/updated:
	$(call logged,package-lists,scripts/trixie-apt $(BUILD)/apt update && touch $@)

.SECONDEXPANSION:
.PRECIOUS: $(SRC)/%.stamp
$(SRC)/%.stamp: sources.lock $$(wildcard device-firmware/patches/$$*/*.patch) | $(BUILD)/apt/updated
	$(call logged,$*-source,scripts/fetch-source $(BUILD) $* $(sort $(filter %.patch,$^)))

-include wasi-ra-sdk/sdk.mk
-include device-firmware/linux.mk
-include device-firmware/boards/qemu/board.mk
-include bench/bench.mk

.PHONY: codes
codes:
	$(BIN)/python -m watz_sdk.render_codes
