#ifndef SECRET_H
#define SECRET_H

#include <stdint.h>

/* Attests to the fleet's verifier and returns a watz_code. The caller frees `*data`. */
int fetch_secret(uint8_t **data, uint32_t *size);

#endif
