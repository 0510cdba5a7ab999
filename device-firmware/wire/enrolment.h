/* The messages with which a board earns a certificate for its transport key. */
#ifndef WATZ_WIRE_ENROLMENT_H
#define WATZ_WIRE_ENROLMENT_H

#include "wire/crypto.h"

#define WATZ_ENROL_NONCE_SIZE 32U

struct watz_enrolment {
    struct watz_bytes certificate;
    struct watz_bytes broker_authority;
    struct watz_bytes broker_host;
    uint16_t broker_port;
};

watz_code watz_enrol_read_challenge(struct watz_bytes message,
                                    uint8_t nonce[WATZ_ENROL_NONCE_SIZE]);

/* `request` is the PKCS#10 request, in DER. */
watz_code watz_enrol_anchor(const uint8_t nonce[WATZ_ENROL_NONCE_SIZE], struct watz_bytes request,
                            uint8_t anchor[WATZ_DIGEST_SIZE]);

watz_code watz_enrol_write_request(const uint8_t nonce[WATZ_ENROL_NONCE_SIZE],
                                   struct watz_bytes request, struct watz_bytes evidence,
                                   uint8_t *out, size_t capacity, size_t *size);

/* Gives views into `message`. */
watz_code watz_enrol_read_answer(struct watz_bytes message, struct watz_enrolment *enrolment);

#endif
