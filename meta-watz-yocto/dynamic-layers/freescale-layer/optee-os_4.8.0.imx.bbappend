require ${@bb.utils.contains('DISTRO_FEATURES', 'watz', 'recipes-bsp/watz/optee-os.inc', '', d)}
