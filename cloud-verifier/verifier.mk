# The verifier serves it.
include fleet-console/console.mk

# Other people's implementations, which check our evidence and results in the tests.
PEERS := $(BUILD)/peers
TEST_PRODUCTS += $(PEERS)/check-cose $(PEERS)/debug/check-ear

$(PEERS)/check-cose: $(wildcard cloud-verifier/tests/peers/cose/*)
	$(call logged,check-cose,cd $(<D) && GOPATH=$(PEERS)/go GOCACHE=$(PEERS)/go-cache \
		/usr/bin/go build -modcacherw -buildvcs=false -o $@ .)

$(PEERS)/debug/check-ear: $(addprefix cloud-verifier/tests/peers/ear/,Cargo.toml Cargo.lock src/main.rs)
	$(call logged,check-ear,cargo build --locked --manifest-path $< --target-dir $(PEERS) && touch $@)

# The baseline of `watz bench verify`, made only when that runs. Builds of Python differ in speed,
# so it gets the interpreter that we have. Its gpg module comes only as a Debian package.
$(BUILD)/keylime.stamp: bench/keylime/requirements.lock bench/keylime/packages.txt
	@scripts/install-packages bench/keylime/packages.txt
	$(call logged,keylime,$(BIN)/python -m venv --clear $(basename $@) && \
		$(basename $@)/bin/pip install --require-hashes -r $< && \
		ln -s /usr/lib/python3/dist-packages/gpg $(basename $@)/lib/python3*/site-packages/ && \
		{ $(basename $@)/bin/python -c 'import gpg' || \
		{ echo "Make .venv with the Python version of /usr/bin/python3."; false; }; } && touch $@)
