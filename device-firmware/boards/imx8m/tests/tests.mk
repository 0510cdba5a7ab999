# There is no i.MX board to boot. So the PTA, the port and the TA are compiled for it, and the port's
# judgement of registers is tested on the host.
IMX_DIR := $(ROOT)/device-firmware/boards/imx8m
IMX := $(BUILD)/imx8mq
IMX_MAKE = $(OPTEE_MAKE) PLATFORM=imx-mx8mqevk O=$(IMX)/optee CFG_OPTEE_CONFIG=$(IMX_DIR)/optee.mk \
	TINYCBOR_DIR=$(SRC)/tinycbor WATZ_SOC=imx8mq WATZ_PROFILE=production SECURE_SIZE=0x10000000 \
	CFG_WERROR=y
IMX_CORE_FILES := $(call files_in,$(addprefix device-firmware/,pta boards/rpmb boards/imx8m/optee))
IMX_SETTINGS := $(IMX_DIR)/optee.mk $(IMX_DIR)/imx8mq.mk $(IMX_DIR)/../optee.mk

$(IMX)/ta-dev-kit.stamp: $(OPTEE_INPUTS) $(IMX_SETTINGS)
	+$(call logged,imx8mq-ta-dev-kit,$(IMX_MAKE) ta_dev_kit && touch $@)

$(IMX)/pta.stamp: $(IMX_CORE_FILES) $(SHARED_C_FILES) $(IMX)/ta-dev-kit.stamp
	+$(call logged,imx8mq-pta,$(IMX_MAKE) \
		$(patsubst %.c,$(IMX)/optee/%.o,$(filter %.c,$(IMX_CORE_FILES))) && touch $@)

$(IMX)/ta.stamp: $(TA_FILES) $(IMX)/ta-dev-kit.stamp $(SRC)/wamr.stamp
	+$(call logged,imx8mq-ta,$(call ta_make,$(ROOT)/device-firmware/ta,$(IMX)/ta,$(WATZ_TA_UUID)) \
		TA_DEV_KIT_DIR=$(IMX)/optee/export-ta_arm64 && touch $@)

$(IMX)/protection.so: $(IMX_DIR)/optee/protection.c $(IMX_DIR)/optee/protection.h
	$(call logged,imx8mq-protection,mkdir -p $(@D) && $(CC) -O2 -Wall -Wextra -Werror -shared -fPIC $< -o $@)

TEST_PRODUCTS += $(IMX)/pta.stamp $(IMX)/ta.stamp $(IMX)/protection.so
TIDY_TARGETS += tidy-imx8m

.PHONY: tidy-imx8m
tidy-imx8m: $(IMX)/pta.stamp
	$(call logged,$@,$(TIDY_OPTEE) $(IMX)/optee/$(IMX_DIR)/.. $(SRC)/optee)
