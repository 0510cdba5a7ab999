/* Stands in for the rest of the runtime: the door is a function call, and memory is counted. */
#ifndef WATZ_VOLUME_TESTS_SURROUNDINGS_H
#define WATZ_VOLUME_TESTS_SURROUNDINGS_H

#include <stdint.h>

struct meters {
    uint64_t requests, blocks_read, blocks_written, anchors, mapped;
};

/* Makes Linux answer with `code`, and do nothing, on the request with that number. */
struct fault {
    uint64_t request;
    uint32_t code;
};

extern struct meters meters;
extern struct fault fault;

void surroundings_open(const char *folder);

#endif
