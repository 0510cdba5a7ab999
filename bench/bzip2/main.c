/*
 * Compresses standard input as `bzip2 -9` does, and back again, in memory. The compressed bytes go
 * to standard output, and the nanoseconds of the two steps to standard error.
 */
#include <bzlib.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CAPACITY (1U << 20)

static char plain[CAPACITY], packed[CAPACITY], unpacked[CAPACITY];

static int64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static void require(int condition, const char *fault)
{
    if (!condition) {
        fprintf(stderr, "bzip2: %s\n", fault);
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    const unsigned size = (unsigned)fread(plain, 1, CAPACITY, stdin);
    unsigned packed_size = CAPACITY, unpacked_size = CAPACITY;

    require(feof(stdin), "the input must be under 1 MiB");
    const int64_t start = now();
    require(BZ2_bzBuffToBuffCompress(packed, &packed_size, plain, size, 9, 0, 0) == BZ_OK,
            "compressing failed");
    const int64_t middle = now();
    require(BZ2_bzBuffToBuffDecompress(unpacked, &unpacked_size, packed, packed_size, 0, 0) ==
                BZ_OK,
            "decompressing failed");
    const int64_t end = now();

    require(unpacked_size == size && memcmp(plain, unpacked, size) == 0, "the data changed");
    require(fwrite(packed, packed_size, 1, stdout) == 1, "writing failed");
    fprintf(stderr, "%" PRId64 " %" PRId64 "\n", middle - start, end - middle);
    return EXIT_SUCCESS;
}
