# The emulated board. 15 MiB is its `small` layout, which Linux cannot read; more is `large`.
WATZ_LAYOUT = "${@'small' if int(d.getVar('WATZ_SECURE_MEMORY_MB')) <= 15 else 'large'}"
WATZ_SECURE_BASE = "${@watz_setting(d, 'qemu/platform.mk', 'SECURE_BASE_' + d.getVar('WATZ_LAYOUT'))}"
WATZ_BOARD_OPTEE_SETTINGS = "LAYOUT=${WATZ_LAYOUT} SECURE_SIZE_${WATZ_LAYOUT}=${WATZ_SECURE_SIZE}"
