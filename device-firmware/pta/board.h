/* What the PTA needs from a board, beside OP-TEE's hardware unique key and random generator. */
#ifndef WATZ_PTA_BOARD_H
#define WATZ_PTA_BOARD_H

#include <stdbool.h>

struct watz_board {
    const char *name;
    bool emulated;
    /* Linux cannot read secure memory. */
    bool memory_protected;
    /* As the fuses say, never as a build setting claims. */
    bool secure_boot;
};

struct watz_board watz_board_describe(void);

#endif
