/* The functions that were on the app's stack when it trapped. Only their names are ever told. */
#ifndef WATZ_RUNTIME_BACKTRACE_H
#define WATZ_RUNTIME_BACKTRACE_H

#include "wire/bytes.h"

/* Where compiled code stood. `link` is the link register, on a CPU that has one. */
struct watz_place {
    uintptr_t instruction;
    uintptr_t stack_pointer;
    uintptr_t link;
};

/* Keeps the stack map of a verified AOT file, which is loaded at `code`. False if it does not fit.
 */
bool watz_backtrace_load(struct watz_bytes aot, struct watz_bytes code);

/* Walks the app's stack, which must still be as it was. It needs little stack of its own. */
void watz_backtrace_take(const struct watz_place *place);

/* Writes a line for each function that was found, innermost first, and returns the size. */
size_t watz_backtrace_write(uint8_t *out);

#endif
