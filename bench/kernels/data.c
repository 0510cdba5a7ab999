/* The kernels' memory, input and checksums. None of this is timed. */
#include "kernels.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_BLOCKS 16
#define PAGE_BYTES 4096

static void *blocks[MAX_BLOCKS];
static int block_count;
static uint64_t random_state;

void begin_kernel(void)
{
    random_state = 1;
}

void end_kernel(void)
{
    while (block_count > 0)
        free(blocks[--block_count]);
}

int at_run_time(int value)
{
    volatile int hidden = value;

    return hidden;
}

void *allocate(size_t count, size_t size)
{
    char *block = block_count < MAX_BLOCKS ? calloc(count, size) : NULL;

    if (!block) {
        fputs("kernels: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    /* Linux maps a page when it is first written, which would be counted against native code. */
    volatile char *pages = block;
    for (size_t i = 0; i < count * size; i += PAGE_BYTES)
        pages[i] = 0;
    pages[count * size - 1] = 0;
    blocks[block_count++] = block;
    return block;
}

uint32_t random_bits(void)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(random_state >> 32);
}

int random_below(int limit)
{
    return (int)(random_bits() % (uint32_t)limit);
}

double *random_doubles(int count)
{
    double *values = allocate(count, sizeof(*values));

    for (int i = 0; i < count; i++)
        values[i] = random_bits() / 0x1p32;
    return values;
}

uint32_t *random_words(int count)
{
    uint32_t *values = allocate(count, sizeof(*values));

    for (int i = 0; i < count; i++)
        values[i] = random_bits();
    return values;
}

uint8_t *random_bytes(int count, int limit)
{
    uint8_t *values = allocate(count, sizeof(*values));

    for (int i = 0; i < count; i++)
        values[i] = (uint8_t)random_below(limit);
    return values;
}

double sum_doubles(const double *values, int count)
{
    double sum = 0;

    for (int i = 0; i < count; i++)
        sum += values[i] * (1 + i % 17);
    return sum;
}

double hash_bytes(const void *data, size_t size)
{
    const uint8_t *bytes = data;
    uint32_t hash = 0;

    for (size_t i = 0; i < size; i++)
        hash = (hash + bytes[i] + 1) * 2654435761U;
    return hash;
}
