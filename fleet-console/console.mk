# The web console. Its API types and its list of codes are generated, so they cannot go stale.
CONSOLE := fleet-console
CONSOLE_TOOLS := $(CONSOLE)/node_modules/.package-lock.json
CONSOLE_GENERATED := $(CONSOLE)/src/generated
in_console = cd $(CONSOLE) && PATH=$(ROOT)/$(CONSOLE)/node_modules/.bin:$$PATH &&

PRODUCTS += $(BUILD)/console/index.html
TIDY_TARGETS += lint-console

$(CONSOLE_TOOLS): $(CONSOLE)/package.json $(CONSOLE)/package-lock.json
	$(call logged,console-packages,$(in_console) npm ci && touch $(ROOT)/$@)

$(CONSOLE_GENERATED)/codes.ts: wasi-ra-sdk/watz_sdk/codes.py \
		cloud-verifier/watz_verifier/webhooks/events.py $(BUILD)/venv.stamp
	@mkdir -p $(@D) && $(BIN)/python -m watz_verifier.console.generate codes >$@

$(CONSOLE_GENERATED)/api.d.ts: $(shell find cloud-verifier/watz_verifier wasi-ra-sdk/watz_sdk -name '*.py') \
		$(CONSOLE_TOOLS) $(BUILD)/venv.stamp
	$(call logged,console-api-types,mkdir -p $(@D) && $(in_console) \
		$(BIN)/python -m watz_verifier.console.generate api >$(BUILD)/openapi.json && \
		openapi-typescript $(BUILD)/openapi.json --root-types --root-types-no-schema-prefix -o $(ROOT)/$@)

$(BUILD)/console/index.html: $(CONSOLE_TOOLS) $(CONSOLE_GENERATED)/codes.ts \
		$(addprefix $(CONSOLE)/,index.html vite.config.ts tsconfig.json) \
		$(shell find $(CONSOLE)/src -name generated -prune -o -type f -print)
	$(call logged,console,$(in_console) vite build --outDir $(@D) --emptyOutDir)

.PHONY: lint-console
lint-console: $(addprefix $(CONSOLE_GENERATED)/,codes.ts api.d.ts)
	@$(in_console) tsc && eslint --max-warnings 0 . && prettier --log-level warn --check src *.ts *.js
