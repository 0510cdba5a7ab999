/* What the files of the host port need from each other. */
#ifndef WATZ_HOST_PORT_H
#define WATZ_HOST_PORT_H

#include "runtime/port.h"

/* Whether the address lies where an access to linear memory can reach. */
bool watz_host_is_guarded(const void *address);

/* From another thread: ends the app when it next runs its own code. */
void watz_host_stop_app(watz_code reason);

#endif
