/* QEMU's CFI flash with Intel's commands: two 16-bit chips side by side on a 32-bit bus. */
#include "flash.h"

#include <io.h>
#include <mm/core_memprot.h>
#include <string.h>

#define FOR_BOTH(value) ((uint32_t)(value) * 0x00010001U)

#define ERASE FOR_BOTH(0x20)
#define CLEAR_STATUS FOR_BOTH(0x50)
#define CONFIRM FOR_BOTH(0xd0)
#define WRITE_TO_BUFFER FOR_BOTH(0xe8)
#define READ_ARRAY FOR_BOTH(0xff)

#define STATUS_READY FOR_BOTH(0x80)
#define STATUS_ERRORS FOR_BOTH(0x3a)

register_phys_mem_pgdir(MEM_AREA_IO_SEC, RECORDS_BASE, 2 * FLASH_BLOCK_SIZE);

static vaddr_t address_of(size_t offset)
{
    static struct io_pa_va blocks = {.pa = RECORDS_BASE};

    return io_pa_or_va_secure(&blocks, 2 * FLASH_BLOCK_SIZE) + offset;
}

void flash_read(size_t offset, void *data, size_t size)
{
    const vaddr_t address = address_of(offset);

    for (size_t done = 0; done < size; done += sizeof(uint32_t)) {
        const uint32_t word = io_read32(address + done);

        memcpy((uint8_t *)data + done, &word, sizeof(word));
    }
}

/* QEMU finishes each command within the write that gives it, so there is nothing to wait for. */
static bool confirm(vaddr_t address)
{
    io_write32(address, CONFIRM);

    const uint32_t status = io_read32(address);
    io_write32(address, CLEAR_STATUS);
    io_write32(address, READ_ARRAY);
    return (status & (STATUS_READY | STATUS_ERRORS)) == STATUS_READY;
}

bool flash_program(size_t offset, const void *data, size_t size)
{
    const vaddr_t address = address_of(offset);

    io_write32(address, WRITE_TO_BUFFER);
    io_write32(address, FOR_BOTH(size / sizeof(uint32_t) - 1));
    for (size_t done = 0; done < size; done += sizeof(uint32_t)) {
        uint32_t word;

        memcpy(&word, (const uint8_t *)data + done, sizeof(word));
        io_write32(address + done, word);
    }
    return confirm(address);
}

bool flash_erase(size_t offset)
{
    io_write32(address_of(offset), ERASE);
    return confirm(address_of(offset));
}
