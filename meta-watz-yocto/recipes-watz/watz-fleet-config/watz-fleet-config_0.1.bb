SUMMARY = "A fleet's settings for the WATZ agent"
DESCRIPTION = "The authorities that boards trust, and the first copy of the site's settings."
LICENSE = "CLOSED"

SRC_URI = "\
    file://tmpfiles.conf \
    file://watz.conf \
"
S = "${UNPACKDIR}"

inherit watz_keys

PACKAGE_ARCH = "${MACHINE_ARCH}"

WATZ_KEYS = "online/server-authorities.crt"
WATZ_VERIFIER ??= ""

do_install() {
    install -D -m 0644 -t ${D}${sysconfdir}/watz ${WATZ_KEYS_DIR}/online/server-authorities.crt
    ln -s /data/site/watz.conf ${D}${sysconfdir}/watz/watz.conf
    install -D -m 0644 ${S}/tmpfiles.conf ${D}${nonarch_libdir}/tmpfiles.d/watz.conf
    install -D -m 0644 -t ${D}${datadir}/watz ${S}/watz.conf
    if [ -n '${WATZ_VERIFIER}' ]; then
        echo 'verifier = ${WATZ_VERIFIER}' >>${D}${datadir}/watz/watz.conf
    fi
}

FILES:${PN} += "${datadir}/watz ${nonarch_libdir}/tmpfiles.d"
