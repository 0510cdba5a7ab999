/* Hash functions, and a hash table. */
#include "kernels.h"

static uint32_t crc(const uint32_t *table, uint32_t previous, int n, const uint8_t *data)
{
    uint32_t state = ~previous;

    for (int i = 0; i < n; i++)
        state = table[(state ^ data[i]) & 255] ^ (state >> 8);
    return ~state;
}

double kernel_crc32(void)
{
    int n = at_run_time(500000);
    int rounds = at_run_time(6);
    uint8_t *data = random_bytes(n, 256);
    uint32_t *table = allocate(256, sizeof(*table));
    uint32_t result = 0;

    for (uint32_t byte = 0; byte < 256; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = (table[byte] >> 1) ^ (table[byte] & 1 ? 0xedb88320 : 0);
    }
    start_timing();
    for (int round = 0; round < rounds; round++)
        result = crc(table, result, n, data);
    stop_timing();
    return result;
}

static uint64_t fnv1a(int n, const uint8_t *data)
{
    uint64_t hash = 0xcbf29ce484222325;

    for (int i = 0; i < n; i++)
        hash = (hash ^ data[i]) * 0x100000001b3;
    return hash;
}

/* Hashes short strings of uneven length, as a symbol table would. */
double kernel_fnv(void)
{
    int n = at_run_time(100000);
    int longest = at_run_time(64);
    uint8_t *text = random_bytes(n + longest, 256);
    uint8_t *length = random_bytes(n, longest + 1);
    uint64_t *hashes = allocate(n, sizeof(*hashes));

    start_timing();
    for (int i = 0; i < n; i++)
        hashes[i] = fnv1a(length[i], text + i);
    stop_timing();
    return hash_bytes(hashes, n * sizeof(*hashes));
}

struct slot {
    uint32_t key;
    uint32_t count; /* 0 in a free slot */
};

/* Open addressing. `capacity` is a power of two, and more than there are different keys. */
static void count_keys(int n, const uint32_t *keys, uint32_t capacity, struct slot *slots)
{
    for (int i = 0; i < n; i++) {
        uint32_t hash = keys[i] * 0x9e3779b1;
        uint32_t at = (hash ^ (hash >> 15)) & (capacity - 1);

        while (slots[at].count && slots[at].key != keys[i])
            at = (at + 1) & (capacity - 1);
        slots[at].key = keys[i];
        slots[at].count++;
    }
}

double kernel_hashtable(void)
{
    int n = at_run_time(200000);
    int rounds = at_run_time(4);
    int capacity = at_run_time(65536);
    uint32_t *keys = random_words(n);
    struct slot *slots = allocate(capacity, sizeof(*slots));

    for (int i = 0; i < n; i++)
        keys[i] %= capacity / 4 * 3;
    start_timing();
    for (int round = 0; round < rounds; round++)
        count_keys(n, keys, capacity, slots);
    stop_timing();
    return hash_bytes(slots, capacity * sizeof(*slots));
}
