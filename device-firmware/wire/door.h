/*
 * The door: every request that leaves an app, and its reply. Both sides run on one CPU, so a
 * message is this header in native byte order, then `length` bytes. Replies are untrusted.
 */
#ifndef WATZ_WIRE_DOOR_H
#define WATZ_WIRE_DOOR_H

#include <stdint.h>

/* One sealed record of a secret, and room to spare. */
#define WATZ_DOOR_PAYLOAD_MAX (65536U + 1024U)
/* Attestation exchanges that can be open at once; their handles count from 0. */
#define WATZ_DOOR_EXCHANGES 4U
/* The standard streams, then sockets and named streams. The runtime picks their numbers. */
#define WATZ_DOOR_STANDARD_STREAMS 3U
#define WATZ_DOOR_HANDLES 128U

enum watz_door_type {
    /*
     * The app ended. handle: watz_code; value: exit status; payload: the cause, and after a trap
     * perhaps NUL and the lines of its stack. No reply.
     */
    WATZ_DOOR_EXIT = 1,
    /* handle: 1 or 2; payload: bytes, all of which are written. Reply: no payload. */
    WATZ_DOOR_WRITE = 2,
    /*
     * value: most bytes, NO_WAIT and PEEK. Reply: at least one byte, or none at the end; or one
     * datagram.
     */
    WATZ_DOOR_READ = 3,
    /*
     * Replaces exchange `handle`. value: watz_door_step; payload: a host (empty for the fleet's
     * verifier), NUL, the body. Reply: no payload, once the verifier's status is known.
     */
    WATZ_DOOR_POST = 4,
    /* value: bytes of the exchange's answer. Reply: that many, or fewer only at its end. */
    WATZ_DOOR_RECEIVE = 5,
    /* Ends exchange `handle`, if it is open. Reply: no payload. */
    WATZ_DOOR_CLOSE = 6,
    /* Reply: one byte, with the bit of each standard stream that is a terminal or a log. */
    WATZ_DOOR_TERMINALS = 7,
    /* These three make `handle`. value: NO_WAIT; payload: an address or name. Reply: no payload. */
    WATZ_DOOR_CONNECT = 8,
    WATZ_DOOR_LISTEN = 9,
    WATZ_DOOR_OPEN_STREAM = 10,
    /* handle: a listener; value: the handle to make, and NO_WAIT. Reply: no payload. */
    WATZ_DOOR_ACCEPT = 11,
    /* value: NO_WAIT; payload: bytes. Reply: a uint32_t, how many were sent. */
    WATZ_DOOR_SEND = 12,
    /* value: READABLE, WRITABLE or both, for the directions to end. Reply: no payload. */
    WATZ_DOOR_SHUT_DOWN = 13,
    /* Closes a socket or named stream. Reply: no payload. */
    WATZ_DOOR_RELEASE = 14,
    /* Waits for an event or the time-out. Payload and reply: a watz_door_poll. */
    WATZ_DOOR_POLL = 15,
    /* payload: a sealed publication. Reply: no payload, once it is on the disk. */
    WATZ_DOOR_PUBLISH = 16,
    /* App code is about to run. value: 1 if the runtime has attested, else 0. Reply: ignored. */
    WATZ_DOOR_STARTED = 17,
    /* value: 1 if the app says that it is healthy, else 0. Reply: no payload. */
    WATZ_DOOR_HEALTH = 18,
    /* value: the most milliseconds between two WATZ_KEEP_LEASE from now on. Reply: ignored. */
    WATZ_DOOR_LEASE = 19,
    /* wire/door_storage.h defines these. */
    WATZ_DOOR_STORAGE_FIRST = 32,
    WATZ_DOOR_STORAGE_LAST = 63,
};

enum watz_door_step {
    WATZ_DOOR_STEP_HANDSHAKE = 0,
    WATZ_DOOR_STEP_EVIDENCE = 1,
    WATZ_DOOR_STEP_TIME = 2,
    /* As EVIDENCE, but the verifier is asked to end msg3 after its head. */
    WATZ_DOOR_STEP_EVIDENCE_FOR_HEAD = 3,
};

/* Flags in a request's `value`, above its number. */
#define WATZ_DOOR_NO_WAIT (1U << 31)
#define WATZ_DOOR_PEEK (1U << 30)
#define WATZ_DOOR_NUMBER(value) ((value) & (WATZ_DOOR_PEEK - 1))

/* In a reply's `value`: a system call failed, with an error of wire/wasi_errno.h. */
#define WATZ_DOOR_ERRNO_BASE 0x8000U

#define WATZ_DOOR_IS_STORAGE(type)                                                                 \
    ((type) >= WATZ_DOOR_STORAGE_FIRST && (type) <= WATZ_DOOR_STORAGE_LAST)

/*
 * A reply repeats `type` and `handle`; its `value` is a watz_code or an error number. WATZ_STOPPED,
 * in reply to any but a storage request, makes the runtime commit the volume and exit.
 */
struct watz_door_header {
    uint32_t type;
    uint32_t handle;
    uint32_t value;
    uint32_t length;
};

struct watz_door_message {
    struct watz_door_header header;
    uint8_t payload[WATZ_DOOR_PAYLOAD_MAX];
};

#define WATZ_DOOR_READABLE 1U
#define WATZ_DOOR_WRITABLE 2U
#define WATZ_DOOR_HUNG_UP 4U
/* In a reply, the bits from here up count the bytes that can be read. */
#define WATZ_DOOR_WAITING_SHIFT 8U
#define WATZ_DOOR_FOR_EVER UINT64_MAX

struct watz_door_poll {
    uint64_t timeout_ns;
    uint32_t events[WATZ_DOOR_HANDLES]; /* those that are wanted; in the reply, those that hold */
};

#define WATZ_DOOR_OUTPUT_SIZE 16384U
/* A record is a uint32_t, with the stream above these bits and the size in them; then the bytes. */
#define WATZ_DOOR_RECORD_SIZE_BITS 16U

/*
 * Standard output and error that did not wait for a request. The runtime appends records and then
 * raises `size`, and Linux passes them on while the app runs. At each request, Linux passes on the
 * rest first, and both sides start again from 0.
 */
struct watz_door_output {
    uint32_t size;
    uint32_t failed; /* from Linux: the bit of each stream that is to use WATZ_DOOR_WRITE again */
    uint8_t records[WATZ_DOOR_OUTPUT_SIZE];
};

/* All that the TA and Linux share. */
struct watz_door_shared {
    struct watz_door_message message;
    struct watz_door_output output;
};

#endif
