/* The calls of wire/ta_commands.h, through libteec. host/tee.c has them without a TEE. */
#ifndef WATZ_AGENT_TEE_H
#define WATZ_AGENT_TEE_H

#include "wire/bundle.h"
#include "wire/doctor_commands.h"
#include "wire/door.h"
#include "wire/evidence.h"

struct tee_link;

/* One instance of the TA, with an app in it. */
struct tee {
    struct tee_link *link;
    struct watz_door_shared *door;
    uint32_t cpu; /* the percent of one CPU that the app is to be held to */
};

struct board {
    uint8_t id[WATZ_DEVICE_ID_SIZE];
    uint8_t attestation_key[WATZ_POINT_SIZE];
    uint8_t fleet_root[WATZ_POINT_SIZE];
    char target[WATZ_TARGET_MAX + 1]; /* what a bundle must be compiled for */
    uint64_t secure_memory;           /* bytes */
};

/* What the TA needs to start an app. */
struct app_files {
    struct watz_bytes key_list;
    struct watz_bytes launch;
    struct watz_bytes bundle;
    bool attest; /* before any app code runs */
};

/* What libteec said about this thread's last call; empty if the call got through. */
const char *tee_problem(void);

watz_code tee_identify(struct board *board);

watz_code tee_platform_evidence(const uint8_t anchor[WATZ_DIGEST_SIZE],
                                uint8_t evidence[WATZ_EVIDENCE_MAX], size_t *size);

/* Not in the host port. */
watz_code tee_ask_doctor(enum watz_doctor_question question, bool *answer);

/* `found` tells whether the app had an instance. */
watz_code tee_stop_app(struct watz_bytes name, bool *found);

/* Has the TA raise the app's floors to a launch record. Starts nothing. */
watz_code tee_note_launch(struct watz_bytes key_list, struct watz_bytes launch);

/* Locks a leased app's volume until it attests. If the app runs, the caller then stops it. */
watz_code tee_end_lease(struct watz_bytes name, bool *was_leased);

/* Opens an instance and loads the app. Unless it returns WATZ_OK, there is nothing to close. */
watz_code tee_start(struct tee *tee, const struct app_files *files);

/* Hands over the reply in `tee->door`, and leaves the next request there. */
watz_code tee_resume(struct tee *tee);

/* From another thread: makes tee_resume() return, if the app is computing. Needs no privilege. */
void tee_interrupt(struct tee *tee);

/* Likewise: has the app's next running time paid from its lease, if that is due. */
void tee_keep_lease(struct tee *tee);

void tee_close(struct tee *tee);

#endif
