/*
 * The door's requests for the volume, which Linux keeps as one file: a row of slots that each hold
 * an encrypted block. `handle` is 0. A reply's code is WATZ_DOOR_STORAGE_FULL if the disk is full.
 */
#ifndef WATZ_WIRE_DOOR_STORAGE_H
#define WATZ_WIRE_DOOR_STORAGE_H

#include "watz_codes.h"
#include "wire/door.h"

#define WATZ_DOOR_BLOCK_SIZE 4096U
#define WATZ_DOOR_BATCH 16U
/* The largest quota, and room to change it by copying. */
#define WATZ_DOOR_SLOTS_MAX (3U << 19)
/* A read or write starts with a uint32_t slot for each block, in a list of this fixed size. */
#define WATZ_DOOR_SLOT_LIST_SIZE (WATZ_DOOR_BATCH * 4U)

#define WATZ_DOOR_STORAGE_FULL WATZ_TOO_LARGE

enum watz_door_storage_type {
    /* value: blocks; payload: the slot list. Reply: all of those blocks. */
    WATZ_DOOR_READ_BLOCKS = WATZ_DOOR_STORAGE_FIRST,
    /* value: blocks; payload: the slot list, then the blocks. Reply: no payload. */
    WATZ_DOOR_WRITE_BLOCKS,
    /* The same, but the reply waits until all writes so far are on the disk. */
    WATZ_DOOR_WRITE_BLOCKS_AND_SYNC,
    /* value: slots. Gives the file that size, with its room set aside. Reply: no payload. */
    WATZ_DOOR_RESIZE_VOLUME,
};

_Static_assert(WATZ_DOOR_SLOT_LIST_SIZE + WATZ_DOOR_BATCH * WATZ_DOOR_BLOCK_SIZE <=
                   WATZ_DOOR_PAYLOAD_MAX,
               "a batch is one request");

#endif
