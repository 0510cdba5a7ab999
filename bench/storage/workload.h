/* The work of `watz bench storage`, the same for the app and for the baseline TA. */
#ifndef WATZ_BENCH_STORAGE_WORKLOAD_H
#define WATZ_BENCH_STORAGE_WORKLOAD_H

#include <stdbool.h>
#include <stdint.h>

#define BLOCK_SIZE 4096U
#define FILE_BLOCKS 256U

/* In the order in which they run. The first makes the file. */
enum phase {
    SEQUENTIAL_WRITE,
    SEQUENTIAL_READ,
    RANDOM_WRITE,
    RANDOM_READ,
};

/* A write is durable when it returns. */
static bool write_block(uint32_t index, const uint32_t *block);
static bool read_block(uint32_t index, uint32_t *block);

/* A random phase visits each block once, so that no cache can serve a read. */
static bool run_phase(enum phase phase, uint32_t count)
{
    static uint32_t block[BLOCK_SIZE / 4];
    const bool is_random = phase >= RANDOM_WRITE;
    uint32_t scattered = 0;

    for (uint32_t i = 0; i < count; i++) {
        scattered = (scattered * 77 + 101) % FILE_BLOCKS;

        const uint32_t index = is_random ? scattered : i;
        const uint32_t stamp = 1 + index + (is_random ? FILE_BLOCKS : 0);
        if (phase == SEQUENTIAL_WRITE || phase == RANDOM_WRITE) {
            block[0] = block[BLOCK_SIZE / 4 - 1] = stamp;
            if (!write_block(index, block))
                return false;
        } else if (!read_block(index, block) || block[0] != stamp ||
                   block[BLOCK_SIZE / 4 - 1] != stamp) {
            return false;
        }
    }
    return true;
}

#endif
