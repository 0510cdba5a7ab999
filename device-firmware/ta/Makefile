# The WATZ TA. Needs BINARY, TA_DEV_KIT_DIR, CROSS_COMPILE, WAMR_DIR and TINYCBOR_DIR.

# WAMR refers to much that this configuration never calls.
LDADD += --gc-sections

include ../runtime/wamr/settings.mk
LDADD += $(addprefix --wrap=,$(WAMR_TRAPPING))

include $(TA_DEV_KIT_DIR)/mk/ta_dev_kit.mk
