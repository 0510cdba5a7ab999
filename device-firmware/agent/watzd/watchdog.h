/* Tells systemd that watzd is ready, and that its loop still turns. Does nothing without systemd.
 */
#ifndef WATZD_WATCHDOG_H
#define WATZD_WATCHDOG_H

#include <stdint.h>

/* Returns when it must next be called. */
uint64_t watchdog_tick(uint64_t now);

#endif
