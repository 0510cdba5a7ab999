#include "record_log.h"

#include <string.h>

#include "flash.h"

#define ENTRY_SIZE 256U
#define ENTRIES (FLASH_BLOCK_SIZE / ENTRY_SIZE)
/* Entry 0 holds the block's sequence number, and is written once all records have moved in. */
#define FIRST_RECORD 1U

/* Written after the entry's content, which counts only if all of this is there. */
static const uint8_t whole[ENTRY_SIZE - RECORD_LOG_RECORD_SIZE] = "WATZ record, v1";

static size_t offset_of(uint32_t block, uint32_t entry)
{
    return block + entry * ENTRY_SIZE;
}

static bool read_entry(uint32_t block, uint32_t entry, void *content, size_t size)
{
    uint8_t mark[sizeof(whole)];

    flash_read(offset_of(block, entry) + RECORD_LOG_RECORD_SIZE, mark, sizeof(mark));
    if (memcmp(mark, whole, sizeof(whole)) != 0)
        return false;
    flash_read(offset_of(block, entry), content, size);
    return true;
}

static bool write_entry(uint32_t block, uint32_t entry, const void *content, size_t size)
{
    return flash_program(offset_of(block, entry), content, size) &&
           flash_program(offset_of(block, entry) + RECORD_LOG_RECORD_SIZE, whole, sizeof(whole));
}

static bool is_erased(uint32_t block, uint32_t entry)
{
    uint32_t words[ENTRY_SIZE / sizeof(uint32_t)];
    uint32_t all = FLASH_ERASED;

    flash_read(offset_of(block, entry), words, sizeof(words));
    for (size_t i = 0; i < sizeof(words) / sizeof(words[0]); i++)
        all &= words[i];
    return all == FLASH_ERASED;
}

void record_log_open(struct record_log *log)
{
    *log = (struct record_log){.end = FIRST_RECORD};
    for (uint32_t block = 0; block < 2 * FLASH_BLOCK_SIZE; block += FLASH_BLOCK_SIZE) {
        uint32_t sequence[2];

        /* An erase that is cut can set bits of a number, but then not also clear its inverse's. */
        if (read_entry(block, 0, sequence, sizeof(sequence)) && sequence[0] == ~sequence[1] &&
            sequence[0] > log->sequence)
            *log = (struct record_log){block, sequence[0], ENTRIES};
    }
    while (log->end > FIRST_RECORD && is_erased(log->block, log->end - 1))
        log->end--;
}

/* Returns 0 if there is none. */
static uint32_t last_entry_of(const struct record_log *log, const void *key)
{
    for (uint32_t entry = log->end - 1; entry >= FIRST_RECORD; entry--) {
        uint8_t found[RECORD_LOG_KEY_SIZE];

        if (read_entry(log->block, entry, found, sizeof(found)) &&
            memcmp(found, key, sizeof(found)) == 0)
            return entry;
    }
    return 0;
}

bool record_log_find(const struct record_log *log, void *record)
{
    const uint32_t entry = last_entry_of(log, record);

    return entry && read_entry(log->block, entry, record, RECORD_LOG_RECORD_SIZE);
}

static bool move_to_other_block(struct record_log *log)
{
    struct record_log moved = {FLASH_BLOCK_SIZE - log->block, log->sequence + 1, FIRST_RECORD};
    const uint32_t sequence[2] = {moved.sequence, ~moved.sequence};

    if (!flash_erase(moved.block))
        return false;
    for (uint32_t entry = log->end - 1; entry >= FIRST_RECORD; entry--) {
        uint8_t record[RECORD_LOG_RECORD_SIZE];

        if (read_entry(log->block, entry, record, sizeof(record)) &&
            !last_entry_of(&moved, record) &&
            !write_entry(moved.block, moved.end++, record, sizeof(record)))
            return false;
    }
    if (!write_entry(moved.block, 0, sequence, sizeof(sequence)))
        return false;
    *log = moved;
    return true;
}

/* Right after a move, there is one entry for each key. */
static bool make_room(struct record_log *log, bool is_new_key)
{
    const uint32_t limit = is_new_key ? FIRST_RECORD + RECORD_LOG_KEYS_MAX : ENTRIES;

    if (log->sequence != 0 && log->end < limit)
        return true;
    return move_to_other_block(log) && log->end < limit;
}

bool record_log_put(struct record_log *log, const void *record)
{
    return make_room(log, !last_entry_of(log, record)) &&
           write_entry(log->block, log->end++, record, RECORD_LOG_RECORD_SIZE);
}
