require ${@bb.utils.contains('DISTRO_FEATURES', 'watz', 'recipes-bsp/watz/linux.inc', '', d)}
