/* Writes the signed EAT in which a board says what it is and what it runs. */
#ifndef WATZ_WIRE_EVIDENCE_H
#define WATZ_WIRE_EVIDENCE_H

#include "wire/cose.h"
#include "wire/identity.h"

#define WATZ_EVIDENCE_MAX 1024U
#define WATZ_ANCHOR_MIN 8U
#define WATZ_ANCHOR_MAX 64U
#define WATZ_BOARD_NAME_MAX 31U

enum watz_evidence_kind {
    WATZ_EVIDENCE_PLATFORM = 1,
    WATZ_EVIDENCE_CHANNEL = 2,
    WATZ_EVIDENCE_APP = 3,
    WATZ_EVIDENCE_PUBLISHER = 4,
};

struct watz_platform {
    char board[WATZ_BOARD_NAME_MAX + 1]; /* ends with NUL */
    bool secure_boot;
    bool emulated;
    bool memory_protected;
    uint64_t firmware_version;
    uint8_t optee_hash[WATZ_DIGEST_SIZE];
    uint8_t ta_hash[WATZ_DIGEST_SIZE];
};

struct watz_evidence {
    enum watz_evidence_kind kind;
    struct watz_bytes anchor;
    const struct watz_platform *platform;
    const struct watz_identity *identity; /* NULL for the kind `platform`, and only for that */
    uint64_t reset_count;
};

/*
 * The signer is the attestation key. WATZ_BAD_ARGUMENT if the claims do not fit the format.
 * What is signed is never read back from `out`, so others may be able to write there.
 */
watz_code watz_evidence_write(const struct watz_evidence *evidence,
                              const struct watz_signer *signer, uint8_t *out, size_t capacity,
                              size_t *size);

#endif
