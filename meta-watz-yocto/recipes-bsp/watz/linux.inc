FILESEXTRAPATHS:prepend := "${WATZ_ROOT}/device-firmware/boards:"
SRC_URI:append = " file://linux.cfg"
