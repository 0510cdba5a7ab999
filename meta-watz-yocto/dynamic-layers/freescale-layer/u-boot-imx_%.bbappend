require ${@bb.utils.contains('DISTRO_FEATURES', 'watz', 'recipes-bsp/watz/u-boot-imx.inc', '', d)}
