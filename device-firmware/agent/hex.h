/* Lower-case hex. */
#ifndef WATZ_AGENT_HEX_H
#define WATZ_AGENT_HEX_H

#include <stddef.h>
#include <stdint.h>

#define HEX_SIZE(bytes) (2 * (bytes) + 1)

/* Returns `text`, which has room for HEX_SIZE(size). */
static inline char *hex(const uint8_t *bytes, size_t size, char *text)
{
    static const char digits[] = "0123456789abcdef";

    for (size_t i = 0; i < size; i++) {
        text[2 * i] = digits[bytes[i] >> 4];
        text[2 * i + 1] = digits[bytes[i] & 15];
    }
    text[2 * size] = '\0';
    return text;
}

#endif
