require recipes-bsp/watz/optee-settings.inc

DEPENDS += "watz-ta"
PROVIDES += "watz-optee-os"

EXTRA_OEMAKE:append = " \
    WATZ_EARLY_TA=${STAGING_DATADIR}/watz-ta/${WATZ_TA_UUID}.stripped.elf \
    WATZ_FLEET_ROOT=$(od -An -v -tu1 ${WATZ_KEYS_DIR}/online/fleet-root.point | xargs | tr ' ' ,) \
"

# The settings' paths are among OP-TEE's debugging data.
INSANE_SKIP:${PN} += "buildpaths"
