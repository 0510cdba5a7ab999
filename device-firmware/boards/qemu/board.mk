# Builds the emulated board's images, unsigned, in $(BOARD). `watz dev` signs them for a fleet.
BOARD_DIR := $(ROOT)/device-firmware/boards/qemu
BOARD := $(BUILD)/board
CROSS := aarch64-linux-gnu-
LAYOUTS := small large
include $(BOARD_DIR)/platform.mk $(BOARD_DIR)/../tfa.mk

# The vendor builds are incremental; these lists only say when it is worth calling them.
files_in = $(shell find $(addprefix $(ROOT)/,$(1)) -name tests -prune -o -type f -print)
SHARED_C_FILES := $(call files_in,device-firmware/wire wasi-ra-sdk/include)
CORE_FILES := $(SHARED_C_FILES) $(call files_in,device-firmware/pta device-firmware/boards/qemu/optee)
TA_FILES := $(SHARED_C_FILES) $(call files_in,device-firmware/ta device-firmware/runtime) \
	$(ROOT)/device-firmware/pta/commands.h
OPTEE_SETTINGS := $(BOARD_DIR)/optee.mk $(BOARD_DIR)/platform.mk $(BOARD_DIR)/../optee.mk

# Signing puts the fleet's own TA key in its place. Nobody holds this one's private half.
$(BOARD)/placeholder-ta-key.pem:
	@mkdir -p $(@D)
	@openssl genrsa 2048 2>/dev/null | openssl rsa -pubout -out $@ 2>/dev/null

OPTEE_MAKE = $(MAKE) -C $(SRC)/optee PLATFORM=vexpress-qemu_armv8a CROSS_COMPILE64=$(CROSS) \
	PYTHON3=$(BIN)/python TA_PUBLIC_KEY=$(BOARD)/placeholder-ta-key.pem
watz_optee_make = $(OPTEE_MAKE) O=$(BOARD)/$(1)/optee LAYOUT=$(1) \
	CFG_OPTEE_CONFIG=$(BOARD_DIR)/optee.mk TINYCBOR_DIR=$(SRC)/tinycbor
OPTEE_INPUTS := $(SRC)/optee.stamp $(SRC)/tinycbor.stamp $(BOARD)/placeholder-ta-key.pem

TA_DEV_KIT := $(BOARD)/small/optee/export-ta_arm64
$(BOARD)/ta-dev-kit.stamp: $(OPTEE_INPUTS) $(OPTEE_SETTINGS)
	+$(call logged,ta-dev-kit,$(call watz_optee_make,small) ta_dev_kit && touch $@)

# $(call ta_make,SOURCE_DIR,OUTPUT_DIR,UUID) builds a TA, unsigned, as OUTPUT_DIR/UUID.stripped.elf.
ta_make = $(MAKE) -C $(1) O=$(2) BINARY=$(3) TA_DEV_KIT_DIR=$(TA_DEV_KIT) CROSS_COMPILE=$(CROSS) \
	TINYCBOR_DIR=$(SRC)/tinycbor WAMR_DIR=$(SRC)/wamr $(2)/$(3).stripped.elf

WATZ_TA_UUID := 7a3f1c52-9b0e-4d67-a15c-3e82d46b9017
WATZ_TA := $(BOARD)/ta/$(WATZ_TA_UUID).stripped.elf
$(WATZ_TA): $(TA_FILES) $(BOARD)/ta-dev-kit.stamp $(SRC)/wamr.stamp
	+$(call logged,ta,$(call ta_make,$(ROOT)/device-firmware/ta,$(@D),$(WATZ_TA_UUID)) && touch $@)

optee_images = $(foreach part,header pager pageable,$(1)/core/tee-$(part)_v2.bin)
$(BOARD)/%/optee.stamp: $(WATZ_TA) $(CORE_FILES) $(OPTEE_INPUTS) $(OPTEE_SETTINGS)
	+$(call logged,optee-$*,$(call watz_optee_make,$*) EARLY_TA_PATHS=$(WATZ_TA) \
		$(call optee_images,$(@D)/optee) && touch $@)

# TF-A does not notice changed settings, so it starts clean.
$(BOARD)/%/tfa.stamp: $(SRC)/tfa.stamp $(SRC)/mbedtls.stamp $(BOARD_DIR)/platform.mk \
		$(BOARD_DIR)/../tfa.mk
	+$(call logged,tfa-$*,rm -rf $(@D)/tfa && $(MAKE) -C $(SRC)/tfa BUILD_BASE=$(@D)/tfa \
		CROSS_COMPILE=$(CROSS) PLAT=qemu QEMU_USE_GIC_DRIVER=QEMU_GICV3 SPD=opteed E=0 \
		BL32_RAM_LOCATION=tdram TRUSTED_BOARD_BOOT=1 MBEDTLS_DIR=$(SRC)/mbedtls \
		QEMU_ROTPK_FUSE_BASE=$(FUSES_BASE) QEMU_SEC_DRAM_BASE=$(SECURE_BASE_$*) \
		QEMU_SEC_DRAM_SIZE=$(SECURE_SIZE_$*) $(WATZ_TFA_SETTINGS) bl1 bl2 bl31 && touch $@)

$(BOARD)/tools/cert_create: $(SRC)/tfa.stamp
	+$(call logged,tfa-tools,$(MAKE) -C $(SRC)/tfa PLAT=qemu CROSS_COMPILE=$(CROSS) fiptool certtool && \
		mkdir -p $(@D) && cp $(SRC)/tfa/tools/fiptool/fiptool $(SRC)/tfa/tools/cert_create/cert_create $(@D))

UBOOT_MAKE = $(MAKE) -C $(SRC)/uboot O=$(BOARD)/u-boot CROSS_COMPILE=$(CROSS)
$(BOARD)/u-boot/u-boot.bin: $(SRC)/uboot.stamp $(BOARD_DIR)/u-boot.config
	+$(call logged,u-boot,mkdir -p $(@D) && cp $(BOARD_DIR)/u-boot.config $(@D)/.config && \
		$(UBOOT_MAKE) olddefconfig && $(UBOOT_MAKE) u-boot.bin && touch $@)

# Debian keeps only its latest build of a kernel series, so the pin is the series.
$(BOARD)/Image: | $(BUILD)/apt/updated
	$(call logged,kernel,rm -rf $(BOARD)/kernel && \
		package=$$(scripts/trixie-apt $(BUILD)/apt --simulate install 'linux-image-cloud-arm64=6.12.*' \
			| sed -n 's/^Inst \(linux-image-6[^ ]*\).*/\1/p') && \
		scripts/unpack-debs $(BUILD) $(BOARD)/kernel alone "$$package" && \
		cp $(BOARD)/kernel/boot/vmlinuz-* $@)

$(BOARD)/initramfs.cpio: $(BOARD_DIR)/make-initramfs $(call files_in,device-firmware/boards/qemu/rootfs) \
		$(BOARD)/Image $(BUILD)/sysroot.stamp $(AGENT_PROGRAMS)
	$(call logged,initramfs,$< $@ $(BUILD)/sysroot $(BOARD)/kernel $(AGENT_PROGRAMS))

PRODUCTS += $(foreach layout,$(LAYOUTS),$(BOARD)/$(layout)/optee.stamp $(BOARD)/$(layout)/tfa.stamp) \
	$(BOARD)/tools/cert_create $(BOARD)/u-boot/u-boot.bin $(BOARD)/initramfs.cpio

TEE_CALL := $(BOARD)/tools/tee-call
$(TEE_CALL): device-firmware/tools/tee-call.c $(BUILD)/sysroot.stamp
	$(call logged,tee-call,mkdir -p $(@D) && $(GUEST_CC) -O2 -Wall -Wextra -Werror $< -lteec -o $@)
TEST_PRODUCTS += $(TEE_CALL)

# $(eval $(call tool_ta,NAME,UUID_END,SOURCES)) adds a rule for a TA that tee-call can call,
# which is then $(call tool_ta_file,NAME,UUID_END).
tool_ta_uuid = 7a3f1c52-9b0e-4d67-a15c-3e82d46b90$(1)
tool_ta_file = $(BOARD)/tools/$(1)/$(call tool_ta_uuid,$(2)).stripped.elf
define tool_ta
$(call tool_ta_file,$(1),$(2)): $(3) $(TA_FILES) $(call files_in,device-firmware/tools/ta) \
		$(BOARD)/ta-dev-kit.stamp
	+$$(call logged,$(1),$$(call ta_make,device-firmware/tools/ta,$$(@D),$(call tool_ta_uuid,$(2))) \
		TA_UUID_END=$(2) TA_SOURCES='$(abspath $(3))' && touch $$@)
endef
