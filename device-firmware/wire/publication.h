/* What an app publishes, sealed to the verifier with no round trip, so that it works offline. */
#ifndef WATZ_WIRE_PUBLICATION_H
#define WATZ_WIRE_PUBLICATION_H

#include "wire/evidence.h"

#define WATZ_PUBLISHED_MAX 16384U
#define WATZ_PUBLICATION_MAX (WATZ_PUBLISHED_MAX + WATZ_EVIDENCE_MAX + 128U)

struct watz_publisher {
    uint8_t recipient_id[WATZ_COSE_KEY_ID_SIZE];
    uint8_t point[WATZ_POINT_SIZE];
    uint8_t anchor[WATZ_DIGEST_SIZE]; /* for the evidence that says whose point that is */
    uint8_t key[WATZ_GCM_KEY_SIZE];
    uint64_t next_number;
};

watz_code watz_publisher_open(struct watz_publisher *publisher,
                              const uint8_t recipient[WATZ_POINT_SIZE]);

/* Uses up a number, whatever becomes of the message. */
watz_code watz_publisher_write(struct watz_publisher *publisher, struct watz_bytes evidence,
                               struct watz_bytes data, uint8_t out[WATZ_PUBLICATION_MAX],
                               size_t *size);

#endif
