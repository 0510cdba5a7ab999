# The i.MX 8M Plus EVK.
SECURE_BASE := 0x80000000
# The eMMC's number, in U-Boot and in Linux.
EMMC := 2
# One bit for each bus master that Linux drives, by its number in the CSU. Not the CPUs or CAAM.
LINUX_BUS_MASTERS := 0x1fffeff5e
