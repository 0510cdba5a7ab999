/* Reads the code with which a peer refused. */
#ifndef WATZ_WIRE_REFUSAL_H
#define WATZ_WIRE_REFUSAL_H

#include "watz_codes.h"

#include <stdint.h>

#define WATZ_REFUSAL_CASE(name, number, slug, meaning) case (number):

/* Never WATZ_OK. A number that this side does not know is WATZ_FAILED. */
static inline watz_code watz_refusal_code(uint64_t number)
{
    switch (number) {
        WATZ_CODES(WATZ_REFUSAL_CASE)
        return number == WATZ_OK ? WATZ_FAILED : (watz_code)number;
    default:
        return WATZ_FAILED;
    }
}

#endif
