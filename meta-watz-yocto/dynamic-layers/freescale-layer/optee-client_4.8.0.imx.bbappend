require ${@bb.utils.contains('DISTRO_FEATURES', 'watz', 'recipes-bsp/watz/optee-client-imx.inc', '', d)}
