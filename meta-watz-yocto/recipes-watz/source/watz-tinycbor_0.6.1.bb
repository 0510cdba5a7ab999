SUMMARY = "The source of tinycbor"
DESCRIPTION = "The CBOR encoder and parser behind WATZ's wire formats."
HOMEPAGE = "https://github.com/intel/tinycbor"
LICENSE = "MIT"
LIC_FILES_CHKSUM = "file://LICENSE;md5=6c1ac30774dd6476b42b5b020cd2aa5f"
CVE_PRODUCT = "tinycbor"

SRC_URI = "${DEBIAN_MIRROR}/main/t/tinycbor/tinycbor_${PV}.orig.tar.gz"
SRC_URI[sha256sum] = "${@watz_sha256(d, 'tinycbor')}"
S = "${UNPACKDIR}/tinycbor-${PV}"

inherit watz_source

WATZ_SOURCE_NAME = "tinycbor"
WATZ_SOURCE_PARTS = "src"
