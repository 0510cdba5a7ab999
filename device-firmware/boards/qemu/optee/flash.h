/* The two erase blocks of secure flash that hold the records. One caller at a time. */
#ifndef WATZ_QEMU_FLASH_H
#define WATZ_QEMU_FLASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FLASH_BLOCK_SIZE (256U * 1024)
#define FLASH_ERASED UINT32_MAX

/* Offsets count from the first of the blocks. Offsets and sizes are multiples of 4. */
void flash_read(size_t offset, void *data, size_t size);

/* Only into erased flash, and within one aligned run of 256 bytes. */
bool flash_program(size_t offset, const void *data, size_t size);

bool flash_erase(size_t offset);

#endif
