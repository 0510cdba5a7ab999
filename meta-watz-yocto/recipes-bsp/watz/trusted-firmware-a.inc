# The emulated board's TF-A, with trusted board boot under the fleet's keys.
inherit watz_keys

FILESEXTRAPATHS:prepend := "${WATZ_ROOT}/device-firmware/patches/tfa:"
SRC_URI:append = " ${@watz_patches(d, 'tfa')}"

TFA_MBEDTLS = "1"
TFA_INSTALL_TARGET:append = " bl1 fip"

WATZ_CHAIN_KEYS = "\
    ROT_KEY=rot TRUSTED_WORLD_KEY=trusted-world NON_TRUSTED_WORLD_KEY=non-trusted-world \
    BL31_KEY=soc-fw BL32_KEY=tos-fw BL33_KEY=nt-fw \
"
WATZ_KEYS = "${@' '.join('offline/boot/%s.key' % pair.split('=')[1] for pair in d.getVar('WATZ_CHAIN_KEYS').split())}"
WATZ_FUSES_BASE = "${@watz_setting(d, 'qemu/platform.mk', 'FUSES_BASE')}"
WATZ_FUSES_BASE[vardepvalue] = "${WATZ_FUSES_BASE}"

EXTRA_OEMAKE:append = " \
    GENERATE_COT=1 \
    QEMU_ROTPK_FUSE_BASE=${WATZ_FUSES_BASE} \
    QEMU_SEC_DRAM_BASE=${WATZ_SECURE_BASE} \
    QEMU_SEC_DRAM_SIZE=${WATZ_SECURE_SIZE} \
    QEMU_USE_GIC_DRIVER=QEMU_GICV3 \
    TRUSTED_BOARD_BOOT=1 \
    ${WATZ_TFA_SETTINGS} \
    ${@' '.join(pair.replace('=', '=${WATZ_KEYS_DIR}/offline/boot/') + '.key' for pair in d.getVar('WATZ_CHAIN_KEYS').split())} \
"
