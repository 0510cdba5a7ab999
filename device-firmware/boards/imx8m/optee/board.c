/* What the PTA asks of an i.MX 8M. OP-TEE's CAAM driver supplies the hardware unique key. */
#include "pta/board.h"

#include <assert.h>
#include <config.h>
#include <drivers/tzc380.h>
#include <imx-regs.h>
#include <initcall.h>
#include <io.h>
#include <mm/core_memprot.h>
#include <mm/core_mmu.h>

#include "protection.h"

#define GPR_BASE 0x30340000
#define GPR10 0x28
#define SNVS_STATUS 0x14

#define SECURITY_UNIT_BASE 0x303e0000
#define SLOT_OF_CSU 30U
#define SLOT_OF_TZASC 56U
#define MASTERS 0x218
#define MASTERS_MAX 48U

/* Without CAAM's, OP-TEE would fall back on a key of zeros. */
static_assert(IS_ENABLED(CFG_NXP_CAAM_BLOB_DRV) && IS_ENABLED(CFG_NXP_CAAM_RNG_DRV));
static_assert(IS_ENABLED(CFG_TZC380));

register_phys_mem(MEM_AREA_IO_SEC, GPR_BASE, SMALL_PAGE_SIZE);
register_phys_mem(MEM_AREA_IO_SEC, SNVS_BASE, SMALL_PAGE_SIZE);
register_phys_mem(MEM_AREA_IO_SEC, SECURITY_UNIT_BASE, SMALL_PAGE_SIZE);

struct field {
    vaddr_t address;
    uint32_t shift;
    uint32_t mask;
};

static vaddr_t device(paddr_t base)
{
    return core_mmu_get_va(base, MEM_AREA_IO_SEC, SMALL_PAGE_SIZE);
}

static struct field slot(size_t number)
{
    return (struct field){device(SECURITY_UNIT_BASE) + number / 2 * 4, number % 2 * 16, 0x1ff};
}

static struct field master(size_t number)
{
    return (struct field){device(SECURITY_UNIT_BASE) + MASTERS + number / 16 * 4, number % 16 * 2,
                          3};
}

static uint32_t get(struct field field)
{
    return io_read32(field.address) >> field.shift & field.mask;
}

static void set(struct field field, uint32_t value)
{
    io_clrsetbits32(field.address, field.mask << field.shift, value << field.shift);
}

/*
 * The boot loaders leave region 0, and with it every alias of DRAM, open to Linux. This runs before
 * OP-TEE's driver, which adds secure memory and then locks the regions.
 */
static TEE_Result close_ways_in(void)
{
    tzc_init(device(TZASC_BASE));
    tzc_auto_configure(0, CFG_DDR_SIZE, TZC_ATTR_SP_ALL, 1);
    tzc_configure_region(0, 0, TZC_ATTR_SP_S_RW);

    for (size_t i = 0; i < MASTERS_MAX; i++)
        if (LINUX_BUS_MASTERS & BIT64(i))
            set(master(i), CSU_NON_SECURE_LOCKED);
    set(slot(SLOT_OF_TZASC), CSU_SECURE_ONLY_LOCKED);
    set(slot(SLOT_OF_CSU), CSU_SECURE_ONLY_LOCKED);
    return TEE_SUCCESS;
}

service_init(close_ways_in);

static struct memory_guards read_guards(void)
{
    const vaddr_t tzasc = device(TZASC_BASE);
    struct memory_guards guards = {
        .gpr10 = io_read32(device(GPR_BASE) + GPR10),
        .lockdown_range = io_read32(tzasc + LOCKDOWN_RANGE_OFF),
        .lockdown_select = io_read32(tzasc + LOCKDOWN_SELECT_OFF),
        .region_count = (io_read32(tzasc + BUILD_CONFIG_OFF) & BUILD_CONFIG_NR_MASK) + 1,
        .tzasc_slot = (uint16_t)get(slot(SLOT_OF_TZASC)),
        .csu_slot = (uint16_t)get(slot(SLOT_OF_CSU)),
    };

    for (size_t i = 0; i < guards.region_count; i++)
        guards.regions[i] = (struct tzasc_region){
            .base = reg_pair_to_64(io_read32(tzasc + REGION_SETUP_HIGH_OFF(i)),
                                   io_read32(tzasc + REGION_SETUP_LOW_OFF(i))),
            .attributes = io_read32(tzasc + REGION_ATTRIBUTES_OFF(i)),
        };
    for (size_t i = 0; i < MASTERS_MAX; i++)
        if ((LINUX_BUS_MASTERS & BIT64(i)) && get(master(i)) == CSU_NON_SECURE_LOCKED)
            guards.masters_held |= BIT64(i);
    return guards;
}

/* From what the chip now holds: an earlier stage may have locked a register against us. */
struct watz_board watz_board_describe(void)
{
    const struct memory_guards guards = read_guards();
    const struct memory_plan plan = {
        .dram_size = CFG_DDR_SIZE,
        .secure_start = CFG_TZDRAM_START - CFG_DRAM_BASE,
        .secure_size = CFG_TZDRAM_SIZE,
        .linux_masters = LINUX_BUS_MASTERS,
    };

    return (struct watz_board){
        .name = BOARD_NAME,
        .emulated = false,
        .memory_protected = imx8m_is_memory_protected(&guards, &plan),
        .secure_boot = imx8m_is_boot_secure(io_read32(device(SNVS_BASE) + SNVS_STATUS)),
    };
}
