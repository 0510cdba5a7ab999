#include "pta/platform.h"

#include <crypto/crypto.h>
#include <initcall.h>
#include <kernel/early_ta.h>
#include <kernel/linker.h>
#include <kernel/panic.h>
#include <string_ext.h>

#include "pta/board.h"
#include "wire/ta_commands.h"

#define SPAN(start, end) WATZ_BYTES(start, (size_t)((end) - (start)))

/* Signing finds these two by name in the built image, and fills in a root that is still zero. */
const uint8_t watz_fleet_root[WATZ_POINT_SIZE] = {WATZ_FLEET_ROOT};
const uint64_t watz_firmware_version = CFG_WATZ_FIRMWARE_VERSION;

static struct watz_platform platform;

watz_code watz_sha256(const struct watz_bytes *parts, size_t count,
                      uint8_t digest[WATZ_DIGEST_SIZE])
{
    void *hash = NULL;

    if (crypto_hash_alloc_ctx(&hash, TEE_ALG_SHA256) != TEE_SUCCESS)
        return WATZ_OUT_OF_MEMORY;

    TEE_Result result = crypto_hash_init(hash);
    for (size_t i = 0; i < count && result == TEE_SUCCESS; i++)
        result = crypto_hash_update(hash, parts[i].data, parts[i].size);
    if (result == TEE_SUCCESS)
        result = crypto_hash_final(hash, digest, WATZ_DIGEST_SIZE);
    crypto_hash_free_ctx(hash);
    return result == TEE_SUCCESS ? WATZ_OK : WATZ_FAILED;
}

/* Code and constants, less the few words in .text that boot code writes. */
static watz_code measure_core(uint8_t digest[WATZ_DIGEST_SIZE])
{
    const struct watz_bytes parts[] = {
        SPAN(__text_start, __text_data_start),
        SPAN(__text_data_end, __text_end),
        SPAN(__rodata_start, __rodata_end),
    };

    return watz_sha256(parts, ARRAY_SIZE(parts), digest);
}

static watz_code measure_ta(uint8_t digest[WATZ_DIGEST_SIZE])
{
    const TEE_UUID watz_ta = WATZ_TA_UUID;
    const struct embedded_ts *ta = NULL;

    for_each_early_ta (ta)
        if (memcmp(&ta->uuid, &watz_ta, sizeof(watz_ta)) == 0)
            return watz_sha256(&WATZ_BYTES(ta->ts, ta->size), 1, digest);
    return WATZ_FAILED;
}

static TEE_Result describe_platform(void)
{
    const struct watz_board board = watz_board_describe();

    strlcpy(platform.board, board.name, sizeof(platform.board));
    platform.secure_boot = board.secure_boot;
    platform.emulated = board.emulated;
    platform.memory_protected = board.memory_protected;
    platform.firmware_version = *(const volatile uint64_t *)&watz_firmware_version;
    /* Without the built-in TA, Linux could supply one under its UUID. */
    if (measure_core(platform.optee_hash) != WATZ_OK || measure_ta(platform.ta_hash) != WATZ_OK)
        panic("cannot measure OP-TEE and the built-in WATZ TA");
    return TEE_SUCCESS;
}

driver_init_late(describe_platform);

const struct watz_platform *watz_platform(void)
{
    return &platform;
}
