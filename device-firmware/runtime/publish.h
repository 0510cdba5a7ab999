/* `watz.publish`. watz.h in the SDK documents it. */
#ifndef WATZ_RUNTIME_PUBLISH_H
#define WATZ_RUNTIME_PUBLISH_H

#include "runtime/imports.h"
#include "watz_codes.h"

watz_code watz_publish(WATZ_CALLER, uint32_t data_at, uint32_t size);

#endif
