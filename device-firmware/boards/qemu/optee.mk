# OP-TEE on the emulated board. LAYOUT is small or large.
WATZ_BOARD_DIR := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))
include $(WATZ_BOARD_DIR)/../optee.mk
include $(WATZ_BOARD_DIR)/platform.mk
CORE_EXT_SUBDIRS += $(WATZ_BOARD_DIR)/optee

CFG_ARM_GICV3 = y
CFG_TZDRAM_START = $(SECURE_BASE_$(LAYOUT))
CFG_TZDRAM_SIZE = $(SECURE_SIZE_$(LAYOUT))
CFG_WATZ_FUSES_BASE = $(FUSES_BASE)
CFG_DT_DRIVER_EMBEDDED_TEST = n
CFG_CORE_ASYNC_NOTIF = n
