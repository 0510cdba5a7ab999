# The linters for the libraries, their templates, and the programs that test them.
CALLS := wasi-ra-sdk/tests/calls
LINT_APPS := $(BUILD)/lint-apps
# C++ shares its enumerations with C, which cannot give them a size.
TIDY_APP := clang-tidy-19 --quiet --header-filter=wasi-ra-sdk/include --checks=-performance-enum-size
TIDY_APP_FLAGS := --target=wasm32-wasi --sysroot=$(basename $(WASI_SYSROOT))/usr -Wall -Wextra \
	-Iwasi-ra-sdk/include
# As in `watz build`, so that the two share Go's cache.
WASI_GO := GOROOT=$(GO_ROOT) GOOS=wasip1 GOARCH=wasm GOWASM=satconv,signext GOTOOLCHAIN=local \
	GOWORK=off $(GO_ROOT)/bin/go

# $(call copy_apps,LANGUAGE): the apps, each with the library in the place where it expects it.
copy_apps = rm -rf $(LINT_APPS)/$(1) && mkdir -p $(LINT_APPS)/$(1) && \
	cp -a wasi-ra-sdk/templates/$(1) $(LINT_APPS)/$(1)/template && \
	cp -a $(CALLS)/$(1) $(LINT_APPS)/$(1)/calls && \
	for app in $(LINT_APPS)/$(1)/*; do \
		cp -an wasi-ra-sdk/templates/$(1)/. $$app && mkdir $$app/.watz && \
		cp -a wasi-ra-sdk/$(1) $$app/.watz/sdk || exit; \
	done

.PHONY: tidy-sdk lint-rust lint-go
TIDY_TARGETS += tidy-sdk lint-rust lint-go

tidy-sdk: $(LIBCXX)
	$(call logged,$@,$(TIDY_APP) wasi-ra-sdk/templates/c/*.c $(CALLS)/c/*.c -- $(TIDY_APP_FLAGS) && \
		$(TIDY_APP) wasi-ra-sdk/templates/cpp/*.cpp $(CALLS)/cpp/*.cpp -- $(TIDY_APP_FLAGS) -fno-exceptions)

lint-rust: $(RUST)
	$(call logged,$@,$(call copy_apps,rust) && export PATH=$(basename $(RUST))/usr/bin:$$PATH && \
		for app in $(LINT_APPS)/rust/*; do \
			cd $$app && cargo-fmt fmt --all --check && \
			cargo-clippy clippy --workspace --target=wasm32-wasip1 -- -D warnings || exit; \
		done)

lint-go: $(GO)
	$(call logged,$@,$(call copy_apps,go) && \
		$(GO_ROOT)/bin/gofmt -d wasi-ra-sdk tests/ports | (! grep .) && \
		for app in $(LINT_APPS)/go/*; do \
			$(WASI_GO) vet -C $$app -trimpath . watz || exit; \
		done)
