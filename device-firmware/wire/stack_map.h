/*
 * What the compiler tells the runtime, so that a trap can list the functions on the stack with no
 * help from the running code. It is a custom section of the AOT file, which WAMR's loader skips:
 * this header, the steps of functions, the steps of frames, and names that each end with NUL.
 */
#ifndef WATZ_WIRE_STACK_MAP_H
#define WATZ_WIRE_STACK_MAP_H

#include <stdint.h>

#define WATZ_AOT_CUSTOM_SECTION 100U
#define WATZ_STACK_MAP_KIND 0x5a544157U
/* Names are printable ASCII, and longer ones are cut. */
#define WATZ_STACK_MAP_NAME_MAX 160U

struct watz_stack_map {
    uint32_t kind;
    uint32_t function_count;
    uint32_t frame_count;
};

/* `value` holds from the code at offset `start` up to the next step. */
struct watz_stack_step {
    uint32_t start;
    uint32_t value;
};

/*
 * A function's value is the offset of its name. A frame's value has two counts of 64-bit words: its
 * size, and how far below its end the return address lies, or 0 while that is in a register.
 */
#define WATZ_FRAME_SLOT_BITS 8U
#define WATZ_FRAME_UNKNOWN UINT32_MAX

#endif
