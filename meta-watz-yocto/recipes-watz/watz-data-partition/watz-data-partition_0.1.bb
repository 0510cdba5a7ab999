SUMMARY = "Mounts for the data partition of WATZ's images"
DESCRIPTION = "Mounts /data, and keeps OP-TEE's storage for other TAs on it."
LICENSE = "CLOSED"

SRC_URI = "\
    file://data.mount \
    file://tmpfiles.conf \
    file://var-lib-tee.mount \
"
S = "${UNPACKDIR}"

inherit systemd watz

do_install() {
    install -d ${D}/data
    install -D -m 0644 -t ${D}${systemd_system_unitdir} ${S}/data.mount ${S}/var-lib-tee.mount
    install -D -m 0644 ${S}/tmpfiles.conf ${D}${nonarch_libdir}/tmpfiles.d/watz-tee.conf
}

SYSTEMD_SERVICE:${PN} = "data.mount var-lib-tee.mount"
FILES:${PN} += "/data ${nonarch_libdir}/tmpfiles.d"
RDEPENDS:${PN} += "e2fsprogs-e2fsck optee-client"
