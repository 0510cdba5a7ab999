/*
 * The functions that an app can import. Their signatures name plain numbers only: WAMR's own
 * pointer conversion is not used, so that watz_app_bytes() is the one check.
 */
#ifndef WATZ_RUNTIME_IMPORTS_H
#define WATZ_RUNTIME_IMPORTS_H

#include <wasm_export.h>

struct watz_imports {
    const char *module;
    NativeSymbol *symbols; /* WAMR sorts them in place */
    uint32_t count;
};

#define WATZ_IMPORT(name, function, signature) {name, (void *)(function), signature, NULL}
#define WATZ_IMPORTS(module, symbols) {module, symbols, sizeof(symbols) / sizeof((symbols)[0])}

/* Opens the parameters of every host function. */
#define WATZ_CALLER wasm_exec_env_t caller __attribute__((unused))

extern const struct watz_imports watz_wasi_imports;
extern const struct watz_imports watz_wasi_ra_imports;
extern const struct watz_imports watz_own_imports;

#endif
