# Packs the device tree that holds the FIT's key. With the other, U-Boot would verify nothing.
UBOOT_SIGN_ENABLE = "1"
