#ifndef WATZ_AGENT_TRAP_REPORT_H
#define WATZ_AGENT_TRAP_REPORT_H

#include "door/settings.h"
#include "wire/bytes.h"

/* Writes `cause`, and the stack that follows a NUL in `payload`, to the app's standard error. */
void trap_report(const struct watz_door_settings *settings, const char *cause,
                 struct watz_bytes payload);

#endif
