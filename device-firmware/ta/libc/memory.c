/*
 * memcpy, memmove and memset, which also serve an app's memory.copy and memory.fill. OP-TEE's own
 * go byte by byte unless both sides are aligned. These use only general registers, as the first
 * use of a vector register after each entry costs a trap into the core.
 */
#include <stdint.h>
#include <string.h>

typedef uint32_t __attribute__((aligned(1), may_alias)) quarter;
typedef uint64_t __attribute__((aligned(1), may_alias)) half;
/* The compiler moves one of these with a single pair instruction. */
typedef __uint128_t __attribute__((aligned(1), may_alias)) pair;

#define AT(type, address) (*(type *)(address))
#define BLOCK 64U

/* Reads before it writes, so the two ends may overlap each other and the source. */
#define MOVE_BOTH_ENDS(type)                                                                       \
    do {                                                                                           \
        const type first = AT(const type, from),                                                   \
                   last = AT(const type, from + size - sizeof(type));                              \
        AT(type, to) = first;                                                                      \
        AT(type, to + size - sizeof(type)) = last;                                                 \
    } while (0)

static inline void move_up_to_32(uint8_t *to, const uint8_t *from, size_t size)
{
    if (size >= sizeof(pair)) {
        MOVE_BOTH_ENDS(pair);
    } else if (size >= sizeof(half)) {
        MOVE_BOTH_ENDS(half);
    } else if (size >= sizeof(quarter)) {
        MOVE_BOTH_ENDS(quarter);
    } else if (size) {
        const uint8_t middle = from[size / 2];

        MOVE_BOTH_ENDS(uint8_t);
        to[size / 2] = middle;
    }
}

static inline void move_32(uint8_t *to, const uint8_t *from)
{
    const pair first = AT(const pair, from), second = AT(const pair, from + 16);

    AT(pair, to) = first;
    AT(pair, to + 16) = second;
}

void *memmove(void *destination, const void *source, size_t size)
{
    uint8_t *to = destination;
    const uint8_t *from = source;

    if (size > 32 && (uintptr_t)to - (uintptr_t)from >= size) {
        for (; size >= BLOCK; size -= BLOCK, to += BLOCK, from += BLOCK) {
            move_32(to, from);
            move_32(to + 32, from + 32);
        }
        if (size > 32) {
            move_32(to, from);
            size -= 32, to += 32, from += 32;
        }
    } else {
        for (; size > 32; size -= 32)
            move_32(to + size - 32, from + size - 32);
    }
    move_up_to_32(to, from, size);
    return destination;
}

void *memcpy(void *restrict destination, const void *restrict source, size_t size)
    __attribute__((alias("memmove")));

void *memset(void *destination, int byte, size_t size)
{
    const uint64_t word = (uint8_t)byte * 0x0101010101010101ULL;
    const pair both = (pair)word << 64 | word;
    uint8_t *to = destination;

    if (size < sizeof(pair)) {
        const pair source = both;

        move_up_to_32(to, (const uint8_t *)&source, size);
        return destination;
    }
    AT(pair, to + size - sizeof(pair)) = both;
    for (; size >= BLOCK; size -= BLOCK, to += BLOCK)
        AT(pair, to) = AT(pair, to + 16) = AT(pair, to + 32) = AT(pair, to + 48) = both;
    for (; size >= sizeof(pair); size -= sizeof(pair), to += sizeof(pair))
        AT(pair, to) = both;
    return destination;
}
