/* What the import module `watz` adds to WASI-RA's quotes. */
#ifndef WATZ_RUNTIME_WASI_RA_H
#define WATZ_RUNTIME_WASI_RA_H

#include "runtime/imports.h"
#include "watz_codes.h"

watz_code watz_quote_read(WATZ_CALLER, uint32_t handle, uint32_t buffer_at, uint32_t capacity,
                          uint32_t size_at);

#endif
