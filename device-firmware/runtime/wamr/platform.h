/* What the engine learns from WAMR's calls to its platform layer. */
#ifndef WATZ_RUNTIME_WAMR_PLATFORM_H
#define WATZ_RUNTIME_WAMR_PLATFORM_H

#include "wire/bytes.h"

/* The pages that WAMR last wanted executable. They are only writable until the seal. */
struct watz_bytes watz_wamr_code(void);

bool watz_wamr_map_failed(void);

#endif
