inherit watz

MKIMAGE_EXTRA_ARGS:append = " TEE_LOAD_ADDR=${WATZ_SECURE_BASE}"

# Takes the device tree that holds the FIT's key.
UBOOT_SIGN_ENABLE ?= "${WATZ_LOCK_U_BOOT}"
