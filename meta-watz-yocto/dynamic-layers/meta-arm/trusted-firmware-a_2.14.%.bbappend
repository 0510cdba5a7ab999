require ${@bb.utils.contains('DISTRO_FEATURES', 'watz', 'recipes-bsp/watz/trusted-firmware-a.inc', '', d)}
