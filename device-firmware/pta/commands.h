/*
 * What the attestation PTA does for the WATZ TA, and for no other caller. An address or size is a
 * value parameter with its high half in `a` and its low half in `b`.
 */
#ifndef WATZ_PTA_COMMANDS_H
#define WATZ_PTA_COMMANDS_H

#include <stdint.h>

#include "wire/evidence.h"
#include "wire/standing.h"

/* clang-format off */
#define WATZ_PTA_UUID \
    {0x7a3f1c52, 0x9b0e, 0x4d67, {0xa1, 0x5c, 0x3e, 0x82, 0xd4, 0x6b, 0x90, 0x18}}
/* clang-format on */

enum watz_pta_command {
    /* [0] out memory: struct watz_pta_keys. */
    WATZ_PTA_KEYS = 0,
    /* [0] in/out value: size in, address out. Zeroed, writable, and with a hole on each side. */
    WATZ_PTA_MAP = 1,
    /* [0] in value: an address from MAP. */
    WATZ_PTA_UNMAP = 2,
    /*
     * Sets aside the top of the address window for linear memory, once.
     * [0] in/out value: its largest size in, its base out.
     */
    WATZ_PTA_RESERVE_MEMORY = 3,
    /* [0] in value: the new size of linear memory, a multiple of 64 KiB. */
    WATZ_PTA_GROW_MEMORY = 4,
    /*
     * [0] in memory: struct watz_pta_seal. Raises the floors as NOTE_LAUNCH does.
     * TEE_ERROR_BAD_STATE if the instance is sealed, TEE_ERROR_BUSY if the app has another one.
     */
    WATZ_PTA_SEAL = 5,
    /*
     * [0] in value: a is the kind; `platform` only before the seal, the others only after it.
     * [1] in memory: the anchor. [2] out memory: the evidence.
     */
    WATZ_PTA_EVIDENCE = 6,
    /*
     * The next five need the seal, and refuse the apps of `watz run`. [0] out memory: the key.
     * Also refused to a withdrawn release, and to a leased app that has no paid time.
     */
    WATZ_PTA_VOLUME_KEY = 7,
    /* [0] out memory: struct watz_pta_volume, which is all zeros until it is first written. */
    WATZ_PTA_READ_VOLUME = 8,
    /* [0] in memory: struct watz_pta_volume. TEE_ERROR_SECURITY for a lower generation. */
    WATZ_PTA_WRITE_VOLUME = 9,
    /* [0] out memory: a key that only this release of this app gets, and only on this board. */
    WATZ_PTA_SEALING_KEY = 10,
    /* [0] in/out memory: struct watz_lease_call. */
    WATZ_PTA_LEASE = 11,
    /* After the seal, once. [0] in memory: struct watz_pta_code. */
    WATZ_PTA_SEAL_CODE = 12,
    /* Before the seal. [0] in memory: struct watz_launch_terms. */
    WATZ_PTA_NOTE_LAUNCH = 13,
};

/* The result of SEAL or NOTE_LAUNCH for what lies below a floor, with a watz_code added to it. */
#define WATZ_PTA_REFUSAL 0x57410000U

/* Gives the nanoseconds since the board started. A system call, as a command costs far more. */
#define WATZ_PTA_CLOCK_CALL 0x1000

struct watz_pta_volume {
    uint64_t generation;
    uint8_t root[32];
};

struct watz_pta_keys {
    uint8_t attestation[WATZ_POINT_SIZE];
    uint8_t fleet_root[WATZ_POINT_SIZE];
    uint8_t unused[6];
    uint64_t secure_memory; /* bytes */
};

struct watz_pta_seal {
    struct watz_identity identity;
    struct watz_launch_terms terms;
    /* A fault or a stop while the app runs on this mapping continues at `divert_entry`. */
    uint64_t stack;
    uint64_t divert_entry;
    /* Likewise, if it computes on past the end of its lease. */
    uint64_t lease_entry;
};

/* The start of a mapping, and how much of it becomes read-and-execute. */
struct watz_pta_code {
    uint64_t start;
    uint64_t size;
};

/* The argument of `divert_entry`: 0 for a fault, anything else for a stop. */
#define WATZ_PTA_DIVERTED_BY_FAULT 0

#endif
