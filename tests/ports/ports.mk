# Third-party programs, built for WASI from unedited sources. docs/porting.md describes them.
PORTS := $(BUILD)/ports
PORTS_DIR := tests/ports
WASI_TARGET := --target=wasm32-wasi --sysroot=$(basename $(WASI_SYSROOT))/usr
WASI_CC := clang-19 $(WASI_TARGET)

$(PORTS)/%.wasm: $(PORTS_DIR)/%/watz.toml $$(wildcard $(PORTS_DIR)/$$*/*.[ch]) $(APP_TOOLCHAIN)
	$(call logged,$*-port,$(BIN)/watz build $(<D) -o $@)

$(PORTS)/sqlite.wasm: $(PORTS)/amalgamation/sqlite3.c
$(PORTS)/bzip2.wasm: $(SRC)/bzip2.stamp
$(PORTS)/https.wasm: $(SRC)/mbedtls.stamp

# SQLite's own rules join its sources into one file.
$(PORTS)/amalgamation/sqlite3.c: $(SRC)/sqlite.stamp
	+$(call logged,sqlite-amalgamation,rm -rf $(@D) && mkdir -p $(@D) && $(MAKE) -j1 -C $(@D) \
		-f $(SRC)/sqlite/main.mk TOP=$(SRC)/sqlite BCC=gcc sqlite3.c)

LUA_SOURCES = $(filter-out %/luac.c,$(wildcard $(SRC)/lua/src/*.c))
LUA_FLAGS := -I$(PORTS_DIR)/lua/include -include $(PORTS_DIR)/lua/missing.h \
	-D_WASI_EMULATED_SIGNAL -D_WASI_EMULATED_PROCESS_CLOCKS -Wno-deprecated-declarations
# Linking apart, without -O, keeps Clang from running wasm-opt, which would inline unwind.c.
$(PORTS)/lua.wasm: $(wildcard $(addprefix $(PORTS_DIR)/lua/,*.[ch] include/*.h)) $(SRC)/lua.stamp \
		$(WASI_SYSROOT)
	$(call logged,lua-port,mkdir -p $(PORTS)/lua && \
		for file in $(filter %.c,$^) $(LUA_SOURCES); do \
			$(WASI_CC) -O2 -mbulk-memory -mnontrapping-fptoint $(LUA_FLAGS) -c $$file \
				-o $(PORTS)/lua/$$(basename $$file .c).o || exit; \
		done && \
		$(WASI_CC) $(PORTS)/lua/*.o -lwasi-emulated-signal -lwasi-emulated-process-clocks \
			-Xlinker --stack-first -z stack-size=1048576 -Xlinker --strip-debug \
			-o $(PORTS)/lua/plain.wasm && \
		wasm-opt --asyncify --pass-arg=asyncify-ignore-imports -O1 $(PORTS)/lua/plain.wasm -o $@)

# Native builds, which give the results to expect. Their speed does not matter.
$(PORTS)/native/sqlite: $(PORTS_DIR)/sqlite/main.c $(PORTS)/amalgamation/sqlite3.c
	$(call logged,native-sqlite,mkdir -p $(@D) && gcc -Dmain=speedtest1_main \
		-I$(PORTS)/amalgamation $^ $(SRC)/sqlite/test/speedtest1.c -lm -o $@)

$(PORTS)/native/lua: $(SRC)/lua.stamp
	$(call logged,native-lua,mkdir -p $(@D) && gcc -DLUA_USE_POSIX $(LUA_SOURCES) -lm -o $@)

GO_TESTS := $(foreach name,os fs time,$(PORTS)/go-$(name).wasm)
$(GO_TESTS) &: $(BUILD)/go.stamp
	$(call logged,go-tests,env -i GOROOT=$(GO_ROOT) GOCACHE=$(BUILD)/go/cache GOOS=wasip1 GOARCH=wasm \
		GOTOOLCHAIN=local $(GO_ROOT)/bin/go test -C $(GO_ROOT)/src -c -vet=off -trimpath -ldflags=-s \
			-o $(BUILD)/go/tests/ os io/fs time && mkdir -p $(PORTS) && \
		for name in os fs time; do cp $(BUILD)/go/tests/$$name.test $(PORTS)/go-$$name.wasm; done)

precompile = $(call logged,$(@F),$(BIN)/python $(PORTS_DIR)/precompile.py $< $(1) && touch $@)
$(PORTS)/%-board-code: $(PORTS)/%.wasm $(AOTC)
	$(call precompile,board)
$(PORTS)/%-host-code: $(PORTS)/%.wasm $(AOTC)
	$(call precompile,host)

.PHONY: tidy-ports
tidy-ports: $(PORTS)/amalgamation/sqlite3.c $(SRC)/mbedtls.stamp $(WASI_SYSROOT)
	$(call logged,$@,clang-tidy-19 --quiet $(wildcard $(PORTS_DIR)/*/*.c) -- $(WASI_TARGET) -Wall -Wextra \
		-isystem $(PORTS)/amalgamation -isystem $(SRC)/mbedtls/include -I$(PORTS_DIR)/lua/include \
		-I$(PORTS_DIR)/https -DMBEDTLS_CONFIG_FILE='"mbedtls_settings.h"' \
		-Iwasi-ra-sdk/include)

PORT_NAMES := go-fs sqlite lua bzip2 https untar
TEST_PRODUCTS += $(PORT_NAMES:%=$(PORTS)/%.wasm) $(PORT_NAMES:%=$(PORTS)/%-board-code) \
	$(PORTS)/sqlite-host-code $(PORTS)/native/sqlite $(PORTS)/native/lua
TIDY_TARGETS += tidy-ports

.PHONY: test-slow
test-slow: test-setup
	@$(MAKE) $(PARALLEL) $(PORTS)/go-os-board-code $(PORTS)/go-time-board-code
	$(BIN)/pytest $(PORTS_DIR)/check_slow.py

include $(PORTS_DIR)/cpython/cpython.mk
