# `make demo`, `make test` and `make setup` each do all the set-up on a fresh machine.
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

include wasi-ra-sdk/sdk.mk
include wasi-ra-sdk/toolchains.mk
include wasi-ra-sdk/lint.mk
include device-firmware/linux.mk
include device-firmware/boards/qemu/board.mk
include device-firmware/boards/imx8m/tests/tests.mk
include device-firmware/runtime/volume/tests/tests.mk
include cloud-verifier/verifier.mk
include provisioning/provisioning.mk
include meta-watz-yocto/layer.mk
include bench/bench.mk
include tests/tests.mk
include device-firmware/tools/tidy.mk
include tests/ports/ports.mk

# Packages and the Python environment come first, as the rules above need them.
PARALLEL := --no-print-directory -j$(shell nproc)
# Where Ubuntu keeps the Cargo that install-packages picks.
export PATH := /usr/lib/rust-1.85/bin:$(PATH)

.PHONY: sdk setup test-setup demo test lint sdk-products products test-products codes lock
# For writing apps: no firmware, emulator or server.
sdk:
	@scripts/install-packages wasi-ra-sdk/packages.txt
	@$(MAKE) $(PARALLEL) $(BUILD)/venv.stamp
	@$(MAKE) $(PARALLEL) sdk-products

setup:
	@scripts/install-packages wasi-ra-sdk/packages.txt scripts/packages.txt
	@$(MAKE) $(PARALLEL) $(BUILD)/venv.stamp
	@$(MAKE) $(PARALLEL) products sdk-products

test-setup:
	@scripts/install-packages wasi-ra-sdk/packages.txt scripts/packages.txt \
		$(wildcard */test-packages.txt)
	@$(MAKE) $(PARALLEL) $(BUILD)/venv.stamp
	@$(MAKE) $(PARALLEL) products sdk-products test-products

sdk-products: $(AOTC) $(HOST_PORT) $(WASI_SYSROOT) $(LIBCXX) $(RUST) $(GO)
	@:
products: $(PRODUCTS)
	@:
test-products: $(TEST_PRODUCTS)
	@:

$(BUILD)/venv.stamp: requirements.lock pyproject.toml $(BIN)/pip
	$(call logged,python-environment,$(BIN)/pip install --require-hashes -r requirements.lock && \
		$(BIN)/pip install --no-deps --no-build-isolation --editable . && touch $@)

$(BIN)/pip:
	@python3 -m venv $(ROOT)/.venv

demo: setup
	@$(BIN)/watz demo

test: test-setup
	@$(MAKE) $(PARALLEL) lint
	$(BIN)/pytest --numprocesses=2 --dist=loadgroup --no-loadscope-reorder --durations=20

own_files = $(wildcard $(shell git ls-files --cached --others --exclude-standard -- $(1)))
lint: $(TIDY_TARGETS)
	$(BIN)/ruff check --quiet
	$(BIN)/ruff format --check --quiet
	$(BIN)/mypy
	@clang-format-19 --dry-run --Werror $(call own_files,'*.c' '*.h' '*.cpp' '*.hpp')
	@shellcheck $$(grep -lE '^#!.*(ba| )sh$$' $(call own_files))

# Needs uv. Run it after changing the dependencies in pyproject.toml.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header \
		--no-annotate --extra dev pyproject.toml --output-file requirements.lock

codes:
	$(BIN)/python -m watz_sdk.render_codes
