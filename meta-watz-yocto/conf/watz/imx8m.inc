WATZ_SECURE_BASE = "${@watz_setting(d, 'imx8m/%s.mk' % d.getVar('WATZ_SOC'), 'SECURE_BASE')}"
WATZ_EMMC = "${@watz_setting(d, 'imx8m/%s.mk' % d.getVar('WATZ_SOC'), 'EMMC')}"
WATZ_EMMC[vardepvalue] = "${WATZ_EMMC}"
WATZ_BOARD_OPTEE_SETTINGS = "WATZ_SOC=${WATZ_SOC} WATZ_PROFILE=${WATZ_PROFILE} SECURE_SIZE=${WATZ_SECURE_SIZE}"

# The first partition holds nothing but the signed kernel and device tree.
WATZ_FIT_MB = "64"
WATZ_FIT_KEYS = "offline/boot/fit.crt offline/boot/fit.key"

# A product with its own boot flow sets this to 0, and secures U-Boot itself.
WATZ_LOCK_U_BOOT ??= "${@'0' if d.getVar('WATZ_PROFILE') == 'development' else '1'}"
