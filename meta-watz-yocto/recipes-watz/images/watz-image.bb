SUMMARY = "A WATZ board for the field"
DESCRIPTION = "A read-only root with the agent, and no login or development channel."

require watz-image.inc
# nooelint: oelint.file.includenotfound oelint.file.requireinclude
include recipes-watz/images/verified-${WATZ_BOARD}.inc

WATZ_IMAGE_PROFILES = "factory production"
IMAGE_INSTALL += "watz-station"
IMAGE_FEATURES += "read-only-rootfs"

python watz_check_features() {
    open_doors = bb.utils.filter(
        'IMAGE_FEATURES', 'allow-empty-password empty-root-password serial-autologin-root', d)
    if open_doors:
        bb.fatal('%s must not have %s. Use watz-image-dev.' % (d.getVar('PN'), open_doors))
}
watz_check_features[doc] = "Refuse a login without a password"
do_watz_check_keys[prefuncs] += "watz_check_features"
