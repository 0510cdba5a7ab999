/* The real record log on simulated flash, with the power cut at every write and erase. */
#include "boards/qemu/optee/flash.h"
#include "boards/qemu/optee/record_log.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEYS 5U
/* Enough to move between the blocks three times. */
#define PUTS 2100U

#define CHECK(claim) ((claim) ? (void)0 : errx(1, "line %d: %s", __LINE__, #claim))

struct record {
    char key[RECORD_LOG_KEY_SIZE];
    uint32_t values[(RECORD_LOG_RECORD_SIZE - RECORD_LOG_KEY_SIZE) / 4];
};

static uint8_t flash[2 * FLASH_BLOCK_SIZE];
static uint32_t writes_to_cut; /* 0 for no cut */
static unsigned int seed;

/* The bits of a byte that an operation gets to before the power goes. */
static uint8_t reached(bool cut)
{
    return cut ? (uint8_t)(rand_r(&seed) >> 8) : 0xff;
}

static bool is_cut_now(void)
{
    if (writes_to_cut == 0)
        return false;
    return --writes_to_cut == 0;
}

void flash_read(size_t offset, void *data, size_t size)
{
    memcpy(data, flash + offset, size);
}

bool flash_program(size_t offset, const void *data, size_t size)
{
    const bool cut = is_cut_now();

    CHECK(offset / 256 == (offset + size - 1) / 256 && offset % 4 == 0 && size % 4 == 0);
    for (size_t i = 0; i < size; i++) {
        CHECK(flash[offset + i] == 0xff);
        flash[offset + i] = ((const uint8_t *)data)[i] | (uint8_t)~reached(cut);
    }
    return !cut;
}

bool flash_erase(size_t offset)
{
    const bool cut = is_cut_now();

    CHECK(offset % FLASH_BLOCK_SIZE == 0);
    for (size_t i = 0; i < FLASH_BLOCK_SIZE; i++)
        flash[offset + i] |= reached(cut);
    return !cut;
}

static struct record record_of(uint32_t key, uint32_t value)
{
    struct record record = {0};

    snprintf(record.key, sizeof(record.key), "app-%u", key);
    for (size_t i = 0; i < sizeof(record.values) / sizeof(record.values[0]); i++)
        record.values[i] = value;
    return record;
}

static bool put(struct record_log *log, uint32_t key, uint32_t value)
{
    const struct record record = record_of(key, value);

    return record_log_put(log, &record);
}

/* 0 if there is no record. */
static uint32_t get(const struct record_log *log, uint32_t key)
{
    struct record found = record_of(key, 0);

    if (!record_log_find(log, &found))
        return 0;

    const struct record whole = record_of(key, found.values[0]);
    CHECK(found.values[0] != 0 && memcmp(&found, &whole, sizeof(whole)) == 0);
    return found.values[0];
}

/* Returns false if the put needs fewer writes than that. */
static bool cut_put_loses_nothing(uint32_t cut, uint32_t key, uint32_t value,
                                  const uint32_t *values)
{
    struct record_log log;

    record_log_open(&log);
    writes_to_cut = cut;

    const bool finished = put(&log, key, value);
    writes_to_cut = 0;
    record_log_open(&log);
    for (uint32_t other = 0; other < KEYS; other++)
        CHECK(other == key || get(&log, other) == values[other]);
    CHECK(get(&log, key) == value || (!finished && get(&log, key) == values[key]));
    if (finished)
        return false;
    CHECK(put(&log, key, value));
    record_log_open(&log);
    CHECK(get(&log, key) == value);
    return true;
}

static void a_cut_leaves_the_old_record_or_the_new(void)
{
    static uint8_t before[sizeof(flash)];
    uint32_t values[KEYS] = {0};

    for (uint32_t value = 1; value <= PUTS; value++) {
        /* One is written once only, and must survive every move. */
        const uint32_t key = value == 1 ? 0 : 1 + value % (KEYS - 1);

        memcpy(before, flash, sizeof(flash));
        for (uint32_t cut = 1; cut_put_loses_nothing(cut, key, value, values); cut++)
            memcpy(flash, before, sizeof(flash));
        values[key] = value;
    }
}

static void a_key_too_many_is_refused_and_the_others_go_on(void)
{
    struct record_log log;

    memset(flash, 0, sizeof(flash));
    record_log_open(&log);
    for (uint32_t key = 0; key < RECORD_LOG_KEYS_MAX; key++)
        CHECK(put(&log, key, key + 1));
    CHECK(!put(&log, RECORD_LOG_KEYS_MAX, 1));
    record_log_open(&log);
    for (uint32_t value = 1; value <= 2 * RECORD_LOG_KEYS_MAX; value++)
        CHECK(put(&log, 0, value));
    for (uint32_t key = 1; key < RECORD_LOG_KEYS_MAX; key++)
        CHECK(get(&log, key) == key + 1);
}

int main(void)
{
    a_cut_leaves_the_old_record_or_the_new();
    a_key_too_many_is_refused_and_the_others_go_on();
    return 0;
}
