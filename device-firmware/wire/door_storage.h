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
    /* payload: a watz_door_key. Reply: no payload, once it is on the disk. */
    WATZ_DOOR_STORE_KEY,
    /* payload: a watz_door_key, of which `sequence` counts. Reply: `sealed`, as it was stored. */
    WATZ_DOOR_LOAD_KEY,
};

/* The key of a confidential release, which only this board can open, kept beside the volume. */
struct watz_door_key {
    uint64_t sequence;        /* of the launch record */
    uint64_t oldest_sequence; /* the keys of launches before this one can go */
    uint8_t sealed[44];       /* nonce, key and tag */
    uint8_t unused[4];
};

_Static_assert(WATZ_DOOR_SLOT_LIST_SIZE + WATZ_DOOR_BATCH * WATZ_DOOR_BLOCK_SIZE <=
                   WATZ_DOOR_PAYLOAD_MAX,
               "a batch is one request");

#endif
