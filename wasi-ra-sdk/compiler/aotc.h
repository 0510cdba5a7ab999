/* The parts of watz-aotc. The process compiles one module, so a failure ends it. */
#ifndef WATZ_AOTC_H
#define WATZ_AOTC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct bytes {
    uint8_t *data;
    size_t size;
};

/* Prints one line on standard error and exits with status 1. */
__attribute__((noreturn)) void refuse(const char *format, ...)
    __attribute__((format(printf, 1, 2)));

/* From here on, the process can use memory and its open descriptors, and nothing else. */
void confine(void);

/* Refuses a module whose declarations need more than the board's runtime has or guards. */
void check_features(struct bytes wasm);

/* Refuses with an error from WAMR's loader, naming the Wasm feature if that is the cause. */
__attribute__((noreturn)) void refuse_load_error(const char *error);

/* Returns the name under which LLVM writes, and WAMR reads, the size of each stack frame. */
const char *stack_report_create(void);

/* Refuses code with a frame that the stack check does not cover. */
void stack_report_check(void);

struct AOTCompContext;
struct LLVMOpaqueBinary;

/* Changes the LLVM module that WAMR has made, before it is optimised. */
void tune(struct AOTCompContext *context);

/* The content of the AOT file's section that wire/stack_map.h describes. */
struct bytes stack_map(struct bytes wasm, uint32_t import_count, struct LLVMOpaqueBinary *binary);

enum target {
    TARGET_BOARD,
    TARGET_X86_64, /* for the host port */
};

enum effort {
    EFFORT_FULL,
    EFFORT_QUICK, /* slow code, soon: for trying an edit on the host port */
};

/* In these two, WAMR's loader rewrites `wasm` in place. */
void validate(struct bytes wasm);
struct bytes compile(struct bytes wasm, enum target target, enum effort effort,
                     const char *stack_report);

#ifdef __cplusplus
}
#endif

#endif
