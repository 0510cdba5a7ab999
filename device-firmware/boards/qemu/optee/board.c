/* What OP-TEE and the PTA ask of the emulated board. */
#include "pta/board.h"

#include <crypto/crypto.h>
#include <kernel/boot.h>
#include <kernel/panic.h>
#include <kernel/tee_common_otp.h>
#include <mm/core_memprot.h>
#include <string.h>
#include <tee/tee_cryp_utl.h>

#include "fuses.h"

#define QEMU_RAM_BASE 0x40000000

register_phys_mem(MEM_AREA_RAM_SEC, CFG_WATZ_FUSES_BASE, SMALL_PAGE_SIZE);

/* Copied at first use, in boot: while a record is written, all of the flash reads as status. */
static const struct fuses *fuses(void)
{
    static struct fuses copy;
    static bool copied;

    if (!copied)
        memcpy(&copy, phys_to_virt(CFG_WATZ_FUSES_BASE, MEM_AREA_RAM_SEC, sizeof(copy)),
               sizeof(copy));
    copied = true;
    return &copy;
}

static bool is_blank(const uint8_t *bytes, size_t size)
{
    uint8_t any = 0;

    for (size_t i = 0; i < size; i++)
        any |= bytes[i];
    return any == 0;
}

TEE_Result tee_otp_get_hw_unique_key(struct tee_hw_unique_key *key)
{
    static_assert(sizeof(key->data) <= sizeof(fuses()->hardware_unique_key));

    if (is_blank(fuses()->hardware_unique_key, sizeof(key->data)))
        return TEE_ERROR_NO_DATA;
    memcpy(key->data, fuses()->hardware_unique_key, sizeof(key->data));
    return TEE_SUCCESS;
}

void plat_rng_init(void)
{
    const uint8_t *seed = fuses()->random_seed;
    const size_t size = sizeof(fuses()->random_seed);

    if (is_blank(seed, size) || crypto_rng_init(seed, size) != TEE_SUCCESS)
        panic("no random seed");
}

/* Called before the MMU is on. */
unsigned long plat_get_aslr_seed(void)
{
    return ((const volatile struct fuses *)CFG_WATZ_FUSES_BASE)->address_seed;
}

struct watz_board watz_board_describe(void)
{
    const bool secure_only_ram = CFG_TZDRAM_START < QEMU_RAM_BASE;

    return (struct watz_board){
        .name = secure_only_ram ? "qemu-small" : "qemu-large",
        .emulated = true,
        .memory_protected = secure_only_ram,
        .secure_boot = !is_blank(fuses()->root_key_hash, sizeof(fuses()->root_key_hash)),
    };
}
