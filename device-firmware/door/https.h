/*
 * POSTs over HTTPS whose answers are pulled, so memory stays flat however long they are.
 * The process must ignore SIGPIPE.
 */
#ifndef WATZ_DOOR_HTTPS_H
#define WATZ_DOOR_HTTPS_H

#include "door/tls.h"
#include "watz_codes.h"
#include "wire/bytes.h"

/* Set the first three fields and zero the rest. Its exchanges share connections. */
struct watz_https {
    const char *authority;          /* path of the only certificates that are trusted */
    int stop_fd;                    /* once it is readable, waits end with WATZ_STOPPED; or -1 */
    const struct watz_proxy *proxy; /* or NULL */
    CURLM *multi;
    struct curl_slist *headers;
    char problem[CURL_ERROR_SIZE]; /* why the last exchange was WATZ_UNREACHABLE */
};

struct watz_exchange;

/*
 * Posts CBOR to `base` + `path`, and waits for the status. A 4xx gives the code in its Watz-Code
 * header, and anything else but 200 is WATZ_UNREACHABLE. Only WATZ_OK gives an exchange.
 */
watz_code watz_https_post(struct watz_https *https, const char *base, const char *path,
                          struct watz_bytes body, struct watz_exchange **exchange);

/* Fills `out`. Gives less only where the answer ends, or was cut off. */
watz_code watz_https_read(struct watz_exchange *exchange, uint8_t *out, size_t capacity,
                          size_t *size);

/* Takes NULL too. */
void watz_https_end(struct watz_exchange *exchange);

/* After its exchanges have ended. */
void watz_https_close(struct watz_https *https);

#endif
