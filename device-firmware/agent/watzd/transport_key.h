/* The key with which the agent proves itself to the broker. */
#ifndef WATZD_TRANSPORT_KEY_H
#define WATZD_TRANSPORT_KEY_H

#include "wire/bytes.h"

#define CERTIFICATE_REQUEST_MAX 512U

/*
 * Gives a PKCS#10 request for the stored key, as a view into `buffer`. Makes the key first if
 * there is no usable one.
 */
bool transport_key_request(const char *device_id, uint8_t buffer[CERTIFICATE_REQUEST_MAX],
                           struct watz_bytes *request);

#endif
