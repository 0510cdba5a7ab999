# By default the supplicant emulates RPMB in memory, and the factory would program the key into that.
EXTRA_OECMAKE:append = " -DRPMB_EMU=OFF"
