SUMMARY = "Answers WATZ's factory station on the serial console"
DESCRIPTION = "Runs `watzctl station` in place of the console's login prompt."
LICENSE = "CLOSED"

SRC_URI = "file://watz-station@.service"
S = "${UNPACKDIR}"

inherit systemd watz

PACKAGE_ARCH = "${MACHINE_ARCH}"

WATZ_STATION_TTY ??= "${@d.getVar('SERIAL_CONSOLES').split()[0].split(';')[1]}"

do_install() {
    install -D -m 0644 -t ${D}${systemd_system_unitdir} ${S}/watz-station@.service
    install -d ${D}${sysconfdir}/systemd/system
    ln -s /dev/null ${D}${sysconfdir}/systemd/system/serial-getty@${WATZ_STATION_TTY}.service
}

SYSTEMD_SERVICE:${PN} = "watz-station@${WATZ_STATION_TTY}.service"
RDEPENDS:${PN} += "watz-agent"
