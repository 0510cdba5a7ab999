inherit watz

MKIMAGE_EXTRA_ARGS:append = " TEE_LOAD_ADDR=${WATZ_SECURE_BASE}"

require ${@'recipes-bsp/watz/imx-boot-locked.inc' if d.getVar('WATZ_LOCK_U_BOOT') == '1' else ''}
