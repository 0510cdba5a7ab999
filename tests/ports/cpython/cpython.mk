# CPython, built as its Tools/wasm/README.md says. `make test-cpython` runs it on the board.
CPYTHON := $(PORTS)/cpython

# Cross-compiling needs a native Python of the same version.
$(CPYTHON)/native/python: $(SRC)/cpython.stamp
	+$(call logged,native-cpython,mkdir -p $(@D) && cd $(@D) && \
		$(SRC)/cpython/configure --disable-test-modules --without-ensurepip OPT=-O0 && \
		$(MAKE) python pybuilddir.txt && touch $@)

$(PORTS)/cpython.wasm: $(CPYTHON)/native/python $(WASI_SYSROOT)
	+$(call logged,cpython-port,mkdir -p $(CPYTHON)/wasi && cd $(CPYTHON)/wasi && \
		CONFIG_SITE=$(SRC)/cpython/Tools/wasm/config.site-wasm32-wasi $(SRC)/cpython/configure \
			--host=wasm32-wasi --build=$$($(SRC)/cpython/config.guess) --with-build-python=$< \
			--prefix=/python --disable-test-modules --without-ensurepip --without-pkg-config \
			CC='$(WASI_CC)' AR=llvm-ar-19 OPT='-DNDEBUG -O1' LDFLAGS=-s && \
		$(MAKE) python.wasm && cp python.wasm $@)

.PHONY: test-cpython
test-cpython: test-setup
	@$(MAKE) $(PARALLEL) $(PORTS)/cpython.wasm $(PORTS)/cpython-board-code
	$(BIN)/pytest $(PORTS_DIR)/cpython/check_cpython.py
