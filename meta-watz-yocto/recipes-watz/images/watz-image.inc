LICENSE = "MIT"

inherit core-image watz_keys
REQUIRED_DISTRO_FEATURES += "systemd"

IMAGE_INSTALL = "packagegroup-core-boot packagegroup-watz watz-data-partition ${CORE_IMAGE_EXTRA_INSTALL}"
IMAGE_LINGUAS = ""

WATZ_DATA_MB ??= "2048"
WATZ_KEYS = "online/fleet-root.point"
addtask watz_check_keys before do_rootfs

# The profile picks the firmware, which must be the one that this image is made for.
python watz_check_profile() {
    profiles = d.getVar('WATZ_IMAGE_PROFILES').split()
    if d.getVar('WATZ_PROFILE') not in profiles:
        bb.fatal('%s needs WATZ_PROFILE to be %s.' % (d.getVar('PN'), ' or '.join(profiles)))
}
watz_check_profile[doc] = "Refuse an image that does not suit WATZ_PROFILE"
do_watz_check_keys[prefuncs] += "watz_check_profile"

# nooelint: oelint.file.includenotfound oelint.file.requireinclude
include recipes-watz/images/watz-image-${WATZ_BOARD}.inc
