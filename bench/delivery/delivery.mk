# The SQLite port with one function changed: length(NULL) is 0. That moves all the code after it.
CHANGED_SQLITE := $(BENCH)/changed-sqlite
SQLITE_CHANGE := /^static void lengthFunc/,/^}/ \
	s/case SQLITE_BLOB:/case SQLITE_NULL: sqlite3_result_int(context, 0); break; &/
$(CHANGED_SQLITE).wasm: $(BUILD)/ports/sqlite.wasm
	$(call logged,changed-sqlite,rm -rf $(CHANGED_SQLITE) && \
		cp -r tests/ports/sqlite $(CHANGED_SQLITE) && cd $(CHANGED_SQLITE) && \
		sed -i 's|ports/amalgamation/sqlite3.c|bench/changed-sqlite/sqlite3.c|' watz.toml && \
		sed '$(SQLITE_CHANGE)' $(BUILD)/ports/amalgamation/sqlite3.c >sqlite3.c && \
		$(BIN)/watz build . -o $@)

$(BENCH)/idle.wasm: bench/delivery/main.c bench/delivery/watz.toml $(APP_TOOLCHAIN)
	$(call logged,idle-app,$(BIN)/watz build $(<D) -o $@)
