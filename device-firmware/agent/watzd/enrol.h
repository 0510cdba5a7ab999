/* Trades evidence for a certificate and the broker's address. */
#ifndef WATZD_ENROL_H
#define WATZD_ENROL_H

#include "agent/settings.h"
#include "wire/manifest.h"

struct broker_address {
    char host[WATZ_HOST_MAX + 1];
    uint16_t port;
};

/*
 * One attempt, which blocks and stores what it gets. It logs a failure unless that is `previous`
 * again.
 */
watz_code enrol(const struct settings *settings, const char *device_id, watz_code previous);

/* False if the board has no stored enrolment. */
bool enrolled_address(struct broker_address *address);

#endif
