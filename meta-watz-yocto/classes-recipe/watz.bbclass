# What every WATZ recipe and append shares. The layer's README describes the variables.
inherit features_check
REQUIRED_DISTRO_FEATURES += "watz"

WATZ_PROFILE ??= "production"
WATZ_KEYS_DIR ??= ""
WATZ_FIRMWARE_VERSION ??= "1"
WATZ_SECURE_MEMORY_MB ??= "256"

# A folder of device-firmware/boards, and for imx8m one of the settings files in it.
WATZ_BOARD ??= ""
WATZ_BOARD:qemuarm64-secureboot ?= "qemu"
WATZ_BOARD:mx8m-nxp-bsp ?= "imx8m"
WATZ_SOC ??= "${ATF_PLATFORM}"

# Where the source recipes put their files, and where the others find them.
WATZ_SOURCE_DIR = "${datadir}/watz-source"
WATZ_STAGED = "${STAGING_DIR_HOST}${WATZ_SOURCE_DIR}"

WATZ_TA_UUID = "${@watz_setting(d, 'qemu/board.mk', 'WATZ_TA_UUID')}"
WATZ_TFA_SETTINGS = "${@watz_setting(d, 'tfa.mk', 'WATZ_TFA_SETTINGS')}"
WATZ_SECURE_SIZE = "${@hex(int(d.getVar('WATZ_SECURE_MEMORY_MB')) << 20)}"

# Tasks then depend on the values, not on the files' place.
WATZ_TA_UUID[vardepvalue] = "${WATZ_TA_UUID}"
WATZ_TFA_SETTINGS[vardepvalue] = "${WATZ_TFA_SETTINGS}"
WATZ_SECURE_BASE[vardepvalue] = "${WATZ_SECURE_BASE}"
WATZ_BOARD_OPTEE_SETTINGS[vardepvalue] = "${WATZ_BOARD_OPTEE_SETTINGS}"

def watz_path(d, name):
    """A path in the repository. The recipe is parsed again when it changes."""
    path = os.path.join(d.getVar('WATZ_ROOT'), name)
    bb.parse.mark_dependency(d, path)
    return path

def watz_setting(d, makefile, name):
    return watz_layer.repository.setting(watz_path(d, 'device-firmware/boards/' + makefile), name)

def watz_patches(d, name):
    return watz_layer.repository.patch_urls(watz_path(d, 'device-firmware/patches/' + name))

def watz_sha256(d, name):
    return watz_layer.repository.pinned_sha256(watz_path(d, 'sources.lock'), name, d.getVar('PV'))

# nooelint: oelint.file.includenotfound oelint.file.requireinclude
include conf/watz/${WATZ_BOARD}.inc

# nooelint: oelint.task.noanonpython
python () {
    if not d.getVar('WATZ_BOARD'):
        raise bb.parse.SkipRecipe('WATZ has no port for %s; see docs/new-board.md' % d.getVar('MACHINE'))
}
