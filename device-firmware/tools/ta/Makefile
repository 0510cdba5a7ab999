# Builds a small TA for tee-call to call, for a test or a benchmark. Needs TA_SOURCES, TA_UUID_END
# (the last byte of its UUID), BINARY, TA_DEV_KIT_DIR, CROSS_COMPILE and TINYCBOR_DIR.
include $(TA_DEV_KIT_DIR)/mk/ta_dev_kit.mk
