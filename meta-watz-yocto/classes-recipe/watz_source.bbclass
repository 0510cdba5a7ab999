# Stages source for other recipes: OP-TEE's core, the TA and the agent each compile it their own way.
inherit watz nopackages

INHIBIT_DEFAULT_DEPS = "1"

do_configure[noexec] = "1"
do_compile[noexec] = "1"

# WATZ_SOURCE_PARTS are paths in S, and WATZ_SOURCE_NAME is their folder in WATZ_STAGED.
do_install() {
    install -d ${D}${WATZ_SOURCE_DIR}/${WATZ_SOURCE_NAME}
    cd ${S}
    cp -R --parents ${WATZ_SOURCE_PARTS} ${D}${WATZ_SOURCE_DIR}/${WATZ_SOURCE_NAME}
}
