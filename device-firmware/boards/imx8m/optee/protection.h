/* Judges a copy of the chip's registers. No I/O, so that it can be tested without a board. */
#ifndef WATZ_IMX8M_PROTECTION_H
#define WATZ_IMX8M_PROTECTION_H

#include <stdbool.h>
#include <stdint.h>

#define TZASC_REGIONS_MAX 16

/* In a CSU slot: only secure and privileged code reaches the device, until the next reset. */
#define CSU_SECURE_ONLY_LOCKED 0x122U
/* In a bus master's two bits: what it does is non-secure, until the next reset. */
#define CSU_NON_SECURE_LOCKED 3U

struct tzasc_region {
    uint64_t base;
    uint32_t attributes;
};

struct memory_guards {
    uint32_t gpr10; /* puts the TZASC on the path to DRAM */
    uint32_t lockdown_range;
    uint32_t lockdown_select;
    uint32_t region_count;
    struct tzasc_region regions[TZASC_REGIONS_MAX];
    uint16_t tzasc_slot;
    uint16_t csu_slot;
    uint64_t masters_held; /* one bit for each that is CSU_NON_SECURE_LOCKED */
};

/* Addresses count from the start of DRAM, as the TZASC's do. */
struct memory_plan {
    uint64_t dram_size;
    uint64_t secure_start;
    uint64_t secure_size;
    uint64_t linux_masters;
};

/* Whether Linux can reach secure memory at no address, and can change none of that. */
bool imx8m_is_memory_protected(const struct memory_guards *guards, const struct memory_plan *plan);

/* Whether SNVS's status register says that HAB is closed, and has seen no violation. */
bool imx8m_is_boot_secure(uint32_t snvs_status);

#endif
