require ${@bb.utils.contains('DISTRO_FEATURES', 'watz', 'recipes-bsp/watz/imx-boot.inc', '', d)}
