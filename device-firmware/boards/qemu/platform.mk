# The emulated board's addresses, for TF-A and OP-TEE alike.

# QEMU's 15 MiB that only the secure world can address.
SECURE_BASE_small := 0x0e100000
SECURE_SIZE_small := 0x00f00000
# Ordinary RAM, which root in Linux can read.
SECURE_BASE_large := 0x80000000
SECURE_SIZE_large := 0x10000000

# In secure-only flash, between the boot ROM and the signed images. optee/fuses.h has the layout.
FUSES_BASE := 0x20000
