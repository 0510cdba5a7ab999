/* What a board never goes back behind: its key list, and each app's version and launch. */
#ifndef WATZ_PTA_FLOORS_H
#define WATZ_PTA_FLOORS_H

#include "pta/record.h"

/* Raises all three, and refuses a launch below one with WATZ_PTA_REFUSAL. Lock the records. */
TEE_Result watz_floors_raise(const struct watz_launch_terms *terms);

#endif
