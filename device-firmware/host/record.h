/* The file APP.record in the device's folder, in place of the PTA's record and keys. */
#ifndef WATZ_HOST_RECORD_H
#define WATZ_HOST_RECORD_H

#include "runtime/port_storage.h"

/* As WATZ_PTA_LEASE, for any app and from any thread. */
watz_code watz_host_lease(const char *app, struct watz_lease_call *call);

/* Whether this process's app is past its paid time and its grace. */
bool watz_host_lease_is_overrun(void);

#endif
