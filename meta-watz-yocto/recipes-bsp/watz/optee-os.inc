require recipes-bsp/watz/optee-settings.inc

# nooelint: oelint.vars.dependsordered
DEPENDS += "watz-ta"
PROVIDES += "watz-optee-os"

EXTRA_OEMAKE:append = " \
    WATZ_EARLY_TA=${STAGING_DATADIR}/watz-ta/${WATZ_TA_UUID}.stripped.elf \
    WATZ_FLEET_ROOT=$(od -An -v -tu1 ${WATZ_KEYS_DIR}/online/fleet-root.point | xargs | tr ' ' ,) \
"
