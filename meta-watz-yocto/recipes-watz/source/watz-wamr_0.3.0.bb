SUMMARY = "The source of the WebAssembly Micro Runtime"
DESCRIPTION = "WAMR's core folder from the crate wamrx-sys, whose version this is, with WATZ's patches."
HOMEPAGE = "https://github.com/bytecodealliance/wasm-micro-runtime"
LICENSE = "Apache-2.0-with-LLVM-exception"
LIC_FILES_CHKSUM = "file://config.h;endline=5;md5=3ba2a9dc3978c808abda42c3de7dae7b"
CVE_PRODUCT = "webassembly_micro_runtime"
CVE_VERSION = "2.4.3"

# nooelint: oelint.vars.fileextrapaths oelint.vars.outofcontext
FILESEXTRAPATHS:prepend := "${WATZ_ROOT}/device-firmware/patches/wamr:"
# Under the recipe's own name, the crate is unpacked as a plain archive.
SRC_URI = "\
    crate://crates.io/wamrx-sys/${PV};name=${BP};sha256sum=${@watz_sha256(d, 'wamr')} \
    ${@watz_patches(d, 'wamr')} \
"
S = "${UNPACKDIR}/wamrx-sys-${PV}/wasm-micro-runtime/core"

inherit watz_source

WATZ_SOURCE_NAME = "wamr"
WATZ_SOURCE_PARTS = "*"
