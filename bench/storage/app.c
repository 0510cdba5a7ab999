/* The workload on the protected volume. usage: app PHASE COUNT */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "workload.h"

static int file;

static bool write_block(uint32_t index, const uint32_t *block)
{
    return pwrite(file, block, BLOCK_SIZE, (off_t)index * BLOCK_SIZE) == BLOCK_SIZE &&
           fsync(file) == 0;
}

static bool read_block(uint32_t index, uint32_t *block)
{
    return pread(file, block, BLOCK_SIZE, (off_t)index * BLOCK_SIZE) == BLOCK_SIZE;
}

int main(int argc, char **argv)
{
    if (argc != 3 || (file = open("/blocks", O_RDWR | O_CREAT, 0600)) < 0 ||
        !run_phase(strtoul(argv[1], NULL, 10), strtoul(argv[2], NULL, 10))) {
        perror("storage");
        return 1;
    }
    puts("result=0");
    return 0;
}
