/* What an app may use. What it does not name, the app cannot reach. */
#ifndef WATZ_WIRE_MANIFEST_H
#define WATZ_WIRE_MANIFEST_H

#include "wire/reader.h"

#define WATZ_WASM_PAGE_SIZE 65536U
#define WATZ_MEMORY_MAX (512U << 20)
#define WATZ_HOST_MAX 255U

struct watz_manifest {
    uint64_t memory; /* bytes */
    struct watz_list secrets;
    struct watz_list verifiers;
};

/* The lists are views into `encoded`. */
watz_code watz_manifest_read(struct watz_bytes encoded, struct watz_manifest *manifest);

#endif
