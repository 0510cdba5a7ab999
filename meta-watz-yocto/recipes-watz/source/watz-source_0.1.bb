SUMMARY = "The source of WATZ's firmware"
DESCRIPTION = "The PTA, the TA, the agent and the board settings, from this layer's repository."
LICENSE = "CLOSED"

# nooelint: oelint.vars.fileextrapaths oelint.vars.outofcontext
FILESEXTRAPATHS:prepend := "${WATZ_ROOT}:"
SRC_URI = "\
    file://device-firmware \
    file://wasi-ra-sdk/include \
"
S = "${UNPACKDIR}"

inherit watz_source

WATZ_SOURCE_NAME = "watz"
WATZ_SOURCE_PARTS = "device-firmware wasi-ra-sdk/include"
