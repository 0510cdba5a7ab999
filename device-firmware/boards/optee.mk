# OP-TEE settings for every WATZ board. docs/firmware.md gives the reasons.
WATZ_FIRMWARE_DIR := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))/..)
CORE_EXT_SUBDIRS += $(WATZ_FIRMWARE_DIR)/pta
# A board without RPMB must supply pta/record.h itself.
CORE_EXT_SUBDIRS += $(if $(filter y,$(CFG_RPMB_FS)),$(WATZ_FIRMWARE_DIR)/boards/rpmb)

CFG_WATZ_FIRMWARE_VERSION ?= 1
# Beside any early TAs of the product's own, which are on the command line.
override EARLY_TA_PATHS += $(WATZ_EARLY_TA)

CFG_ARM64_core = y
CFG_USER_TA_TARGETS = ta_arm64
CFG_EARLY_TA = y
CFG_EARLY_TA_COMPRESS = n

CFG_CRYPTO_WITH_CE = y
CFG_CRYPTOLIB_NAME = mbedtls
CFG_CRYPTOLIB_DIR = lib/libmbedtls
CFG_CRYPTO_HKDF = y
CFG_CC_OPT_LEVEL = 2
CFG_TEE_CORE_DEBUG = n
CFG_TEE_CORE_LOG_LEVEL = 1
CFG_TEE_TA_LOG_LEVEL = 1
CFG_CORE_HEAP_SIZE = 1048576
CFG_TEE_RAM_VA_SIZE = 0x00400000
CFG_CORE_RESERVED_SHM = n
CFG_CORE_PREALLOC_EL0_TBLS = y
# A computing app keeps its thread: one for each of 16 apps, and some to stop them with.
CFG_NUM_THREADS = 20
CFG_WITH_PAGER = n
# With the default of 8, the core panics at some of the addresses that ASLR picks. This many
# cover its own mappings and all of its 42 MiB for dynamic ones.
cppflags-core_mmu_lpae.c-y += -DMAX_XLAT_TABLES=40

# Test and statistics services would tell Linux about the apps, or let it poke at the core.
CFG_ENABLE_EMBEDDED_TESTS = n
CFG_TEE_CORE_EMBED_INTERNAL_TESTS = n
CFG_WITH_STATS = n
