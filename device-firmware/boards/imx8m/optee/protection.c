#include "protection.h"

#define GPR10_ENABLED_LOCKED 0x10001U
#define LOCKDOWN_ENABLED 0x80000000U
#define LOCKDOWN_SELECT_RANGE 1U

#define CSU_SLOT_LOCK 0x100U
#define CSU_SLOT_NON_SECURE 0xccU

#define REGION_ENABLED 1U
#define REGION_NON_SECURE 0x30000000U
#define SUBREGIONS 8U
#define SIZE_BITS_MIN 15U
#define SIZE_BITS_MAX 40U
/* The smallest subregion. */
#define GRAIN ((1U << SIZE_BITS_MIN) / SUBREGIONS)

#define SNVS_CLOSED 3U
#define SNVS_TRUSTED 13U
#define SNVS_SECURE 15U

static uint32_t size_bits(const struct tzasc_region *region)
{
    return (region->attributes >> 1 & 0x3fU) + 1;
}

static bool has_subregion(const struct tzasc_region *region, uint64_t index)
{
    return index < SUBREGIONS && !(region->attributes >> (8 + index) & 1U);
}

static uint64_t subregion_size(const struct tzasc_region *region)
{
    return (UINT64_C(1) << size_bits(region)) / SUBREGIONS;
}

static bool is_well_formed(const struct tzasc_region *region)
{
    return size_bits(region) >= SIZE_BITS_MIN && size_bits(region) <= SIZE_BITS_MAX &&
           region->base % (UINT64_C(1) << size_bits(region)) == 0;
}

/* Past its end, DRAM repeats. */
static bool opens_an_alias(const struct tzasc_region *region, uint64_t dram_size)
{
    for (uint64_t i = 0; i < SUBREGIONS && (region->attributes & REGION_NON_SECURE); i++)
        if (has_subregion(region, i) && region->base + (i + 1) * subregion_size(region) > dram_size)
            return true;
    return false;
}

/* The highest region that holds an address decides, and region 0 holds them all. */
static bool is_open_at(const struct memory_guards *guards, uint64_t address)
{
    for (uint32_t i = guards->region_count - 1; i > 0; i--) {
        const struct tzasc_region *region = &guards->regions[i];

        if ((region->attributes & REGION_ENABLED) && address >= region->base &&
            has_subregion(region, (address - region->base) / subregion_size(region)))
            return region->attributes & REGION_NON_SECURE;
    }
    return guards->regions[0].attributes & REGION_NON_SECURE;
}

static bool is_closed_to_linux(uint16_t slot)
{
    return (slot & (CSU_SLOT_LOCK | CSU_SLOT_NON_SECURE)) == CSU_SLOT_LOCK;
}

static bool is_locked(const struct memory_guards *guards, uint64_t linux_masters)
{
    return (guards->gpr10 & GPR10_ENABLED_LOCKED) == GPR10_ENABLED_LOCKED &&
           guards->lockdown_range == (LOCKDOWN_ENABLED | (guards->region_count - 1)) &&
           (guards->lockdown_select & LOCKDOWN_SELECT_RANGE) &&
           is_closed_to_linux(guards->tzasc_slot) && is_closed_to_linux(guards->csu_slot) &&
           (guards->masters_held & linux_masters) == linux_masters;
}

bool imx8m_is_memory_protected(const struct memory_guards *guards, const struct memory_plan *plan)
{
    const uint64_t secure_end = plan->secure_start + plan->secure_size;

    if (guards->region_count == 0 || guards->region_count > TZASC_REGIONS_MAX ||
        secure_end > plan->dram_size || !is_locked(guards, plan->linux_masters) ||
        (guards->regions[0].attributes & REGION_NON_SECURE))
        return false;
    for (uint32_t i = 1; i < guards->region_count; i++) {
        const struct tzasc_region *region = &guards->regions[i];

        if ((region->attributes & REGION_ENABLED) &&
            (!is_well_formed(region) || opens_an_alias(region, plan->dram_size)))
            return false;
    }
    for (uint64_t address = plan->secure_start; address < secure_end; address += GRAIN)
        if (is_open_at(guards, address))
            return false;
    return true;
}

bool imx8m_is_boot_secure(uint32_t snvs_status)
{
    const uint32_t configuration = snvs_status >> 12 & 7U;
    const uint32_t state = snvs_status >> 8 & 0xfU;

    return configuration == SNVS_CLOSED && (state == SNVS_TRUSTED || state == SNVS_SECURE);
}
