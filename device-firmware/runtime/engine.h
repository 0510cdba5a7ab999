/* Runs a verified module on WAMR. */
#ifndef WATZ_RUNTIME_ENGINE_H
#define WATZ_RUNTIME_ENGINE_H

#include "watz_codes.h"
#include "wire/bytes.h"

/* Loads and relocates, and runs nothing. `aot` may go afterwards; `code` is not yet executable. */
watz_code watz_engine_load(uint8_t *aot, size_t size, struct watz_bytes *code);

/* On the app's stack, as instantiating runs the module's start function. */
_Noreturn void watz_engine_run(void);

/* Ends an app that exited or trapped, once its files are written. */
_Noreturn void watz_engine_exit(watz_code code, uint32_t status, const char *cause);

#endif
