/*
 * The folder that stands in for a board's fuses, named by $WATZ_HOST_DEVICE. `fleet-root` holds
 * the root's point and `device.key` the attestation key's scalar. It protects nothing.
 */
#ifndef WATZ_HOST_DEVICE_H
#define WATZ_HOST_DEVICE_H

#include "wire/evidence.h"

struct watz_host_device {
    int folder; /* a descriptor */
    uint8_t fleet_root[WATZ_POINT_SIZE];
    uint8_t secret[WATZ_SCALAR_SIZE];
    uint8_t point[WATZ_POINT_SIZE];
};

/* NULL if the folder cannot be read; never once an app is sealed. */
const struct watz_host_device *watz_host_device(void);

/* WATZ_ALREADY_RUNNING if another process has sealed that app on this device. */
watz_code watz_host_set_identity(const struct watz_identity *identity);

/* NULL before the seal. */
const struct watz_identity *watz_host_identity(void);

#endif
