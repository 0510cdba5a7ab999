/* The emulated board's fuses. watz_provisioning/emulator/flash.py writes them. */
#ifndef WATZ_QEMU_FUSES_H
#define WATZ_QEMU_FUSES_H

#include <stdint.h>

struct fuses {
    /* SHA-256 of the root boot key, which TF-A reads too. All zeros leave the board open. */
    uint8_t root_key_hash[32];
    uint8_t hardware_unique_key[32];
    /* In place of a hardware generator, the host writes these two anew for every boot. */
    uint8_t random_seed[32];
    uint64_t address_seed;
};

#endif
