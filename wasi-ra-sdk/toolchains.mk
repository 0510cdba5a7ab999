# What `watz build` needs for C++, Rust and Go. All come from Debian 13, whatever the host is, so
# that the same source gives the same module everywhere.
LIBCXX := $(BUILD)/wasi-libcxx.stamp
RUST := $(BUILD)/rust.stamp
GO := $(BUILD)/go.stamp
GO_ROOT := $(BUILD)/go/usr/lib/go-1.24
# Debian 13's packages for this machine; $(BUILD)/apt has the board's.
NATIVE := $(BUILD)/native

$(NATIVE)/apt/updated:
	$(call logged,host-package-lists,TRIXIE_ARCH=$$(dpkg --print-architecture) \
		scripts/trixie-apt $(@D) update && touch $@)

$(LIBCXX): | $(WASI_SYSROOT)
	$(call logged,wasi-libc++,scripts/unpack-debs $(BUILD) $(basename $(WASI_SYSROOT)) alone \
		'libc++-19-dev-wasm32=1:19.1.7-*' 'libc++abi-19-dev-wasm32=1:19.1.7-*' && touch $@)

$(RUST): scripts/unpack-rust | $(NATIVE)/apt/updated
	$(call logged,rust,scripts/unpack-rust $(NATIVE) $(basename $@) && touch $@)

# Debian 13's Go is static, so it runs on any host.
$(GO): | $(NATIVE)/apt/updated
	$(call logged,go,scripts/unpack-debs $(NATIVE) $(basename $@) alone \
		'golang-1.24-go=1.24.4-*' 'golang-1.24-src=1.24.4-*' && touch $@)
