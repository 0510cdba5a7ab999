# WATZ's patches and settings, for OP-TEE and for its TA development kit alike.
inherit watz_keys

DEPENDS += "watz-source watz-tinycbor"

FILESEXTRAPATHS:prepend := "${WATZ_ROOT}/device-firmware/patches/optee:"
SRC_URI:append = " ${@watz_patches(d, 'optee')}"

WATZ_KEYS = "online/fleet-root.point online/ta.pub"
# A product that has its own TAs keeps its own key for them. OP-TEE's default key is never trusted.
WATZ_TA_PUBLIC_KEY ??= "${WATZ_KEYS_DIR}/online/ta.pub"
do_compile[file-checksums] += "${WATZ_TA_PUBLIC_KEY}:${@os.path.exists(d.getVar('WATZ_TA_PUBLIC_KEY'))}"

EXTRA_OEMAKE:append = " \
    CFG_OPTEE_CONFIG=${WATZ_STAGED}/watz/device-firmware/boards/${WATZ_BOARD}/optee.mk \
    CFG_WATZ_FIRMWARE_VERSION=${WATZ_FIRMWARE_VERSION} \
    TA_PUBLIC_KEY=${WATZ_TA_PUBLIC_KEY} \
    TINYCBOR_DIR=${WATZ_STAGED}/tinycbor \
    ${WATZ_BOARD_OPTEE_SETTINGS} \
"
# From meta-arm's fTPM. On the command line, it would win over our larger heap.
EXTRA_OEMAKE:remove = "CFG_CORE_HEAP_SIZE=131072"
