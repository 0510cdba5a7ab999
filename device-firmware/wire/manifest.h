/* What an app may use. What it does not name, the app cannot reach. */
#ifndef WATZ_WIRE_MANIFEST_H
#define WATZ_WIRE_MANIFEST_H

#include "wire/reader.h"

#define WATZ_WASM_PAGE_SIZE 65536U
#define WATZ_MEMORY_MAX (512U << 20)
#define WATZ_STORAGE_MAX (4ULL << 30)
#define WATZ_WHOLE_CPU 100U
#define WATZ_HOST_MAX 255U
#define WATZ_ADDRESS_MAX 128U
#define WATZ_LISTENERS_MAX 8U

/* What confirms a new launch, in seconds. */
struct watz_health {
    uint32_t period;   /* how long it must be healthy */
    uint32_t interval; /* unless 0, the app must report at least this often */
    uint32_t timeout;  /* from its first start; longer than the period */
};

struct watz_manifest {
    uint64_t memory;  /* bytes */
    uint64_t storage; /* bytes */
    uint64_t cpu;     /* percent of one CPU */
    struct watz_list secrets;
    struct watz_list verifiers;
    struct watz_list connect; /* addresses, such as "tcp://example.com:443" */
    struct watz_list listen;
    struct watz_list streams;
    bool confidential; /* the bundle's code is encrypted */
    struct watz_health health;
};

/* The lists are views into `encoded`. */
watz_code watz_manifest_read(struct watz_bytes encoded, struct watz_manifest *manifest);

#endif
