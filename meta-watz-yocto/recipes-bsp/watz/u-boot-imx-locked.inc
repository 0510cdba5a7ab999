SRC_URI:append = " file://u-boot-locked.cfg"

WATZ_KEYS = "${WATZ_FIT_KEYS}"
UBOOT_SIGN_ENABLE = "1"
UBOOT_SIGN_KEYDIR = "${WATZ_KEYS_DIR}/offline/boot"
UBOOT_SIGN_KEYNAME = "fit"

WATZ_FIT_BLOCKS = "${@hex(int(d.getVar('WATZ_FIT_MB')) << 11)}"
# The factory burns fuses at the prompt. With -2 there is no way to it.
WATZ_BOOTDELAY = "${@'3' if d.getVar('WATZ_PROFILE') == 'factory' else '-2'}"

watz_fill_in_fragment() {
    sed -i 's/@EMMC@/${WATZ_EMMC}/; s/@BLOCKS@/${WATZ_FIT_BLOCKS}/; s/@BOOTDELAY@/${WATZ_BOOTDELAY}/' \
        ${UNPACKDIR}/u-boot-locked.cfg
}
watz_fill_in_fragment[doc] = "Put this build's values into U-Boot's settings"
# As a part of unpacking, so that a change of profile starts from a fresh copy.
do_unpack[postfuncs] += "watz_fill_in_fragment"
