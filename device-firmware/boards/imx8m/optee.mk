# OP-TEE on the i.MX 8M. WATZ_SOC names a settings file in this folder, SECURE_SIZE is in bytes, and
# WATZ_PROFILE is production, factory or development.
WATZ_BOARD_DIR := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))
include $(WATZ_BOARD_DIR)/$(WATZ_SOC).mk

ifeq ($(WATZ_PROFILE),production)
WATZ_BOARD_NAME := $(WATZ_SOC)
CFG_RPMB_FS = y
override CFG_RPMB_WRITE_KEY = n
else ifeq ($(WATZ_PROFILE),factory)
# Linux sees the RPMB key on its way to the eMMC, so this firmware must not leave the factory.
WATZ_BOARD_NAME := $(WATZ_SOC)-factory
CFG_RPMB_FS = y
CFG_RPMB_WRITE_KEY = y
else ifeq ($(WATZ_PROFILE),development)
# An eMMC takes one key, ever, and the chip's own changes when HAB is closed. So leave RPMB alone.
WATZ_BOARD_NAME := $(WATZ_SOC)-development
override CFG_RPMB_FS = n
WATZ_RECORDS_WITH_LINUX := $(abspath $(WATZ_BOARD_DIR)/../rpmb)
else
$(error WATZ_PROFILE must be production, factory or development)
endif

include $(WATZ_BOARD_DIR)/../optee.mk
CORE_EXT_SUBDIRS += $(WATZ_BOARD_DIR)/optee $(WATZ_RECORDS_WITH_LINUX)

CFG_TZDRAM_START = $(SECURE_BASE)
CFG_TZDRAM_SIZE = $(SECURE_SIZE)
CFG_SHMEM_SIZE = 0
CFG_RPMB_FS_DEV_ID = $(EMMC)
override CFG_RPMB_TESTKEY = n
CFG_INSECURE = n

# CAAM gives the hardware unique key and random numbers; the CPU does the rest of the cryptography.
CFG_NXP_CAAM = y
CFG_CRYPTO_DRIVER = n
# Once OP-TEE has its key, no later job can derive it again.
CFG_CAAM_INC_PRIBLOB = y

# Services that would sign or wrap things for Linux.
CFG_NXP_CAAM_MP_DRV = n
CFG_NXP_CAAM_DEK_DRV = n
CFG_ATTESTATION_PTA = n
