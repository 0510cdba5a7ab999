/*
 * The attester's side of the four-message protocol, with no I/O. The calls go in the order below.
 *
 * A call out of turn is WATZ_BAD_CONTEXT and changes nothing. Any other failure, and the end of
 * the secret, wipe the keys and close the attester, so nothing more can be sent or opened.
 */
#ifndef WATZ_WIRE_ATTESTER_H
#define WATZ_WIRE_ATTESTER_H

#include "wire/cose.h"
#include "wire/evidence.h"

#define WATZ_SESSION_SIZE 16U
#define WATZ_MSG0_SIZE 70U
#define WATZ_MSG1_SIZE 237U
#define WATZ_MSG2_MAX (WATZ_EVIDENCE_MAX + 128U)
#define WATZ_MSG3_HEAD_SIZE (16U + WATZ_GCM_TAG_SIZE)
#define WATZ_RECORD_TEXT_MAX 65536U
#define WATZ_SECRET_MAX (256U << 20)

/* In place of a secret's name: the runtime attests a launch, with no lease or with one. */
#define WATZ_ASK_LAUNCH ""
#define WATZ_ASK_RENEWAL "_lease"

enum watz_attester_step {
    WATZ_ATTESTER_CLOSED,
    WATZ_ATTESTER_MSG1,
    WATZ_ATTESTER_MSG2,
    WATZ_ATTESTER_HEAD,
    WATZ_ATTESTER_RECORDS,
};

struct watz_attester {
    enum watz_attester_step step;          /* what comes next */
    uint8_t anchor[WATZ_DIGEST_SIZE];      /* once msg1 is accepted */
    uint8_t verifier_key[WATZ_POINT_SIZE]; /* likewise */
    uint8_t scalar[WATZ_SCALAR_SIZE];
    uint8_t point[WATZ_POINT_SIZE];
    uint8_t session[WATZ_SESSION_SIZE];
    uint8_t up[WATZ_GCM_KEY_SIZE];
    uint8_t down[WATZ_GCM_KEY_SIZE];
    uint64_t opened;    /* messages under `down`, which is the next nonce */
    uint64_t remaining; /* bytes of the secret */
};

struct watz_secret_head {
    uint32_t version;
    uint32_t lease; /* seconds; 0 for none */
    uint64_t size;
};

/* Starts afresh, whatever `attester` held. */
watz_code watz_attester_write_msg0(struct watz_attester *attester, uint8_t msg0[WATZ_MSG0_SIZE]);

watz_code watz_attester_read_msg1(struct watz_attester *attester, struct watz_bytes msg1,
                                  const struct watz_keys *trusted);

/* The evidence passes through `msg2` in the clear, so that must be the caller's private memory. */
watz_code watz_attester_write_msg2(struct watz_attester *attester, struct watz_bytes secret_name,
                                   struct watz_bytes evidence, uint8_t msg2[WATZ_MSG2_MAX],
                                   size_t *size);

/*
 * Takes the first WATZ_MSG3_HEAD_SIZE bytes of msg3; fewer are WATZ_STREAM_CUT. If the verifier
 * refused, the result is the code that it sealed.
 */
watz_code watz_attester_open_head(struct watz_attester *attester, struct watz_bytes sealed,
                                  struct watz_secret_head *head);

/* The size of the next sealed record, tag included; 0 if there is none. */
size_t watz_attester_record_size(const struct watz_attester *attester);

/*
 * Takes watz_attester_record_size() bytes; fewer are WATZ_STREAM_CUT. Writes WATZ_GCM_TAG_SIZE
 * bytes less to `text`, which does not overlap them.
 */
watz_code watz_attester_open_record(struct watz_attester *attester, struct watz_bytes sealed,
                                    uint8_t *text);

void watz_attester_close(struct watz_attester *attester);

#endif
