WKS_FILE = "watz-qemu.wks.in"

# As the emulated board. Its flash holds fuses and records, so it is a drive and not a BIOS file.
QB_MACHINE = "-machine virt,secure=on,gic-version=3,acpi=off,dtb-randomness=off"
QB_CPU = "-cpu cortex-a53"
QB_SMP = "-smp 2"
QB_MEM = "-m 2048"
QB_DEFAULT_BIOS = ""
# A reset would boot with the same random seed.
QB_OPT_APPEND:append = " -no-reboot"
