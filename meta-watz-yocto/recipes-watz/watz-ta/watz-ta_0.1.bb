SUMMARY = "The WATZ trusted application"
DESCRIPTION = "The Wasm runtime. It is built into OP-TEE as an early TA, so it has no package."
LICENSE = "CLOSED"

DEPENDS = "optee-os-tadevkit python3-cryptography-native python3-pyelftools-native watz-source watz-tinycbor watz-wamr"

SRC_URI = ""
S = "${UNPACKDIR}"
B = "${WORKDIR}/build"

inherit nopackages python3native watz

PACKAGE_ARCH = "${MACHINE_ARCH}"

EXTRA_OEMAKE = "\
    BINARY=${WATZ_TA_UUID} \
    CROSS_COMPILE=${HOST_PREFIX} \
    O=${B} \
    TA_DEV_KIT_DIR=${STAGING_INCDIR}/optee/export-user_ta \
    TINYCBOR_DIR=${WATZ_STAGED}/tinycbor \
    WAMR_DIR=${WATZ_STAGED}/wamr \
"
# OP-TEE's rules call the compiler by its bare name, and must still find libgcc.
CFLAGS += "--sysroot=${STAGING_DIR_HOST}"
LDFLAGS[unexport] = "1"

do_configure[noexec] = "1"

do_compile() {
    oe_runmake -C ${WATZ_STAGED}/watz/device-firmware/ta ${B}/${WATZ_TA_UUID}.stripped.elf
}
do_compile[cleandirs] = "${B}"

do_install() {
    install -D -m 0644 -t ${D}${datadir}/watz-ta ${B}/${WATZ_TA_UUID}.stripped.elf
}

INHIBIT_SYSROOT_STRIP = "1"
