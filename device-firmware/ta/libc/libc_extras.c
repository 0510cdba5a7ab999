#include "libc_extras.h"

#include <math.h>
#include <stdlib.h>

/* An asm template cannot stand in parentheses. NOLINTBEGIN(bugprone-macro-parentheses) */
#define UNARY(type, name, code)                                                                    \
    type name(type x)                                                                              \
    {                                                                                              \
        __asm__(code : "+w"(x));                                                                   \
        return x;                                                                                  \
    }

#define BINARY(type, name, code)                                                                   \
    type name(type x, type y)                                                                      \
    {                                                                                              \
        __asm__(code : "+w"(x) : "w"(y));                                                          \
        return x;                                                                                  \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

#define DEFINE_UNARY(name, instruction)                                                            \
    UNARY(double, name, instruction " %d0, %d0") UNARY(float, name##f, instruction " %s0, %s0")
#define DEFINE_BINARY(name, instruction)                                                           \
    BINARY(double, name, instruction " %d0, %d0, %d1")                                             \
    BINARY(float, name##f, instruction " %s0, %s0, %s1")

WATZ_UNARY_MATH(DEFINE_UNARY)
WATZ_BINARY_MATH(DEFINE_BINARY)

void *bsearch(const void *key, const void *items, size_t count, size_t size,
              int (*compare)(const void *key, const void *item))
{
    const char *first = items;

    while (count) {
        const char *middle = first + count / 2 * size;
        const int order = compare(key, middle);

        if (order == 0)
            return (void *)middle;
        if (order > 0)
            first = middle + size;
        count = order > 0 ? (count - 1) / 2 : count / 2;
    }
    return NULL;
}

int atoi(const char *text)
{
    return (int)strtoul(text, NULL, 10);
}
