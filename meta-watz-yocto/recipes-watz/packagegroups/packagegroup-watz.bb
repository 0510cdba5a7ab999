SUMMARY = "WATZ for a product's own image"
DESCRIPTION = "The agent and the fleet's settings. The product supplies /data, and its own updater."

PACKAGE_ARCH = "${MACHINE_ARCH}"

inherit packagegroup watz

# Nothing provides this unless the layer's append has reached the BSP's OP-TEE.
do_package[depends] += "watz-optee-os:do_deploy"

RDEPENDS:${PN} = "watz-agent watz-fleet-config"
