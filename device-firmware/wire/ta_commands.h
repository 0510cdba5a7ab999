/* What Linux can ask of the secure world. Each session with the TA is an instance of its own. */
#ifndef WATZ_WIRE_TA_COMMANDS_H
#define WATZ_WIRE_TA_COMMANDS_H

/* clang-format off */
#define WATZ_TA_UUID \
    {0x7a3f1c52, 0x9b0e, 0x4d67, {0xa1, 0x5c, 0x3e, 0x82, 0xd4, 0x6b, 0x90, 0x17}}
#define WATZ_STOP_UUID \
    {0x7a3f1c52, 0x9b0e, 0x4d67, {0xa1, 0x5c, 0x3e, 0x82, 0xd4, 0x6b, 0x90, 0x19}}
/* clang-format on */

enum watz_ta_command {
    /*
     * [0] out memory: the attestation key, 65 bytes. [1] out memory: the fleet root, 65 bytes.
     * [2] out memory: the target that a bundle must name, with no NUL.
     * [3] out value: the bytes of secure memory (a: high half, b: low half).
     */
    WATZ_TA_IDENTIFY = 0,
    /* [0] in memory: the anchor, 32 bytes. [1] out memory: `platform` evidence. Before START. */
    WATZ_TA_ENROL = 1,
    /*
     * Verifies and seals; no app code runs yet. Once for each session.
     * [0] in memory: key list. [1] in memory: launch record. [2] in memory: bundle.
     * [3] in/out value: in, the wall clock (a: seconds; b: nanoseconds, and WATZ_START_ATTEST);
     *     out, a: watz_code, b: the manifest's share of a CPU. A refusal is a code here, with
     *     TEEC_SUCCESS.
     */
    WATZ_TA_START = 2,
    /*
     * Runs the app up to its next request.
     * [0] in/out memory: a whole watz_door_shared. In: the reply, which the first call
     *     ignores. Out: the request.
     */
    WATZ_TA_RESUME = 3,
    /*
     * Verifies a launch record and raises the app's floors to it. Starts nothing, and takes the
     * place of START. [0] in memory: key list. [1] in memory: launch record.
     * [2] out value: a is a watz_code, which is WATZ_OK also for a record below a floor.
     */
    WATZ_TA_NOTE_LAUNCH = 4,
};

/* The runtime attests the launch before any app code runs, and ends if that fails. */
#define WATZ_START_ATTEST (1U << 31)

/* Served under WATZ_STOP_UUID by OP-TEE's core, so it works when secure memory is full. */
enum watz_stop_command {
    /*
     * Makes a computing app return from RESUME with an EXIT of WATZ_STOPPED. An app that waits at
     * the door is ended by closing its session.
     * [0] in memory: the app's name, without NUL. TEEC_ERROR_ITEM_NOT_FOUND if it has no instance.
     */
    WATZ_STOP_APP = 0,
    /*
     * Pays for more running time from the app's lease, if little is left. A computing app that
     * nobody pays for is ended. [0] as above.
     */
    WATZ_KEEP_LEASE = 1,
    /*
     * Ends the app's lease, running or not, so that its volume is locked until it attests.
     * [0] as above. TEEC_ERROR_ITEM_NOT_FOUND if it has no lease.
     */
    WATZ_END_LEASE = 2,
};

#endif
