SUMMARY = "The WATZ agent"
DESCRIPTION = "watzd, which keeps a board's apps as the verifier wants them, and watzctl."
LICENSE = "CLOSED"

DEPENDS = "curl mbedtls mosquitto optee-client watz-source watz-tinycbor zstd"

SRC_URI = "file://watzd.service"
S = "${UNPACKDIR}"

inherit cmake systemd watz

OECMAKE_SOURCEPATH = "${WATZ_STAGED}/watz/device-firmware"
EXTRA_OECMAKE = "-DTINYCBOR_DIR=${WATZ_STAGED}/tinycbor"

do_install:append() {
    install -D -m 0644 -t ${D}${systemd_system_unitdir} ${UNPACKDIR}/watzd.service
}

SYSTEMD_SERVICE:${PN} = "watzd.service"
RDEPENDS:${PN} += "optee-client"
