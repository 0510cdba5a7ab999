# U-Boot that HAB verifies, and that boots nothing but a FIT which the fleet has signed.
inherit watz_keys

FILESEXTRAPATHS:prepend := "${WATZ_ROOT}/device-firmware/boards/imx8m:"
SRC_URI:append = " file://u-boot-hab.cfg"

require ${@'recipes-bsp/watz/u-boot-imx-locked.inc' if d.getVar('WATZ_LOCK_U_BOOT') == '1' else ''}
