/* The facts about this board and firmware that all evidence states. Fixed at boot. */
#ifndef WATZ_PTA_PLATFORM_H
#define WATZ_PTA_PLATFORM_H

#include "wire/evidence.h"

const struct watz_platform *watz_platform(void);

/* All zeros, and so no valid key, until the image is signed for a fleet. */
extern const uint8_t watz_fleet_root[WATZ_POINT_SIZE];

#endif
