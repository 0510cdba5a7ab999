# The SQLite port's sources as a program for the board's Linux, with the options that WASI forces.
$(BENCH)/sqlite: tests/ports/sqlite/main.c $(BUILD)/ports/amalgamation/sqlite3.c $(BUILD)/sysroot.stamp
	$(call logged,baseline-sqlite,mkdir -p $(@D) && $(GUEST_CC) -O3 -static -Dmain=speedtest1_main \
		-DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_OMIT_WAL \
		-I$(BUILD)/ports/amalgamation $(filter %.c,$^) $(SRC)/sqlite/test/speedtest1.c -lm -o $@)
