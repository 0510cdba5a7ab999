# The i.MX 8M Mini EVK.
SECURE_BASE := 0x80000000
# The eMMC's number, in U-Boot and in Linux.
EMMC := 2
