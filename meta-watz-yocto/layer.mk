# Lints the layer. It needs neither BitBake nor the other layers.
LAYER := meta-watz-yocto

# The first would contact every recipe's home page.
OELINT_SUPPRESSED := oelint.vars.homepageping
# Our own recipes have no public pages, CVE entries or native builds.
OELINT_SUPPRESSED += oelint.var.mandatoryvar.HOMEPAGE oelint.var.suggestedvar oelint.var.bbclassextend
# The appends depend on a distro feature, which this rule does not take for a guard.
OELINT_SUPPRESSED += oelint.vars.noncoreoverride

.PHONY: lint-layer
TIDY_TARGETS += lint-layer
lint-layer:
	@$(BIN)/oelint-adv --quiet --release wrynose --jobs 1 --constantmods +$(LAYER)/oelint-names.json \
		$(addprefix --suppress=,$(OELINT_SUPPRESSED)) -- $(LAYER)/conf/layer.conf \
		$(call own_files,$(foreach kind,bb bbappend bbclass inc,'$(LAYER)/*.$(kind)'))
