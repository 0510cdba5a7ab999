# Other people's implementations, which check our evidence and results in the tests.
PEERS := $(BUILD)/peers
TEST_PRODUCTS += $(PEERS)/check-cose $(PEERS)/debug/check-ear

$(PEERS)/check-cose: $(wildcard cloud-verifier/tests/peers/cose/*)
	$(call logged,check-cose,cd $(<D) && GOPATH=$(PEERS)/go GOCACHE=$(PEERS)/go-cache \
		/usr/bin/go build -modcacherw -buildvcs=false -o $@ .)

$(PEERS)/debug/check-ear: $(addprefix cloud-verifier/tests/peers/ear/,Cargo.toml Cargo.lock src/main.rs)
	$(call logged,check-ear,cargo build --locked --manifest-path $< --target-dir $(PEERS) && touch $@)

# The baseline of `watz bench verify`, made only when that runs. Keylime needs Debian's python3-gpg.
$(BUILD)/keylime.stamp: bench/keylime/requirements.lock bench/keylime/packages.txt
	@scripts/install-packages bench/keylime/packages.txt
	$(call logged,keylime,/usr/bin/python3 -m venv --clear --system-site-packages $(basename $@) && \
		$(basename $@)/bin/pip install --require-hashes -r $< && touch $@)
