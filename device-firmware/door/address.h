/* Turns a manifest's address into socket addresses. */
#ifndef WATZ_DOOR_ADDRESS_H
#define WATZ_DOOR_ADDRESS_H

#include "watz_codes.h"

#include <netinet/in.h>
#include <stdbool.h>

#define WATZ_ENDPOINTS_MAX 8U

union watz_endpoint {
    struct sockaddr any;
    struct sockaddr_in version4;
    struct sockaddr_in6 version6;
};

struct watz_address {
    int type; /* SOCK_STREAM or SOCK_DGRAM */
    size_t count;
    union watz_endpoint endpoints[WATZ_ENDPOINTS_MAX];
};

/* Gives at least one endpoint. A name that is not found is EHOSTUNREACH. A stop ends the wait. */
watz_code watz_address_resolve(const char *text, int stop_fd, struct watz_address *address);

#endif
