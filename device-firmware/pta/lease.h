/* Counts an app's running time against its lease. wire/standing.h has the rules. */
#ifndef WATZ_PTA_LEASE_H
#define WATZ_PTA_LEASE_H

#include "pta/instance.h"

/* For the app's record, and its instance if it has one. Lock the records. */
TEE_Result watz_lease_serve(const char *app, struct watz_lease_call *call);

/* Whether a preempted instance is past its paid time and its grace. Exceptions may be masked. */
bool watz_lease_is_overrun(struct watz_instance *instance);

#endif
