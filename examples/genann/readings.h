/* The input stream, as lines of measurements. It is followed past its end, as by `tail -f`. */
#ifndef READINGS_H
#define READINGS_H

#include "rows.h"

/* All but `fd` and `inputs` start as zeros. */
struct readings {
    int fd; /* opened with O_NONBLOCK */
    int inputs;
    unsigned long skipped; /* faulty lines */
    struct rows rows;
    bool was_at_end, is_in_long_line;
    size_t start, end;
    char text[LINE_SIZE_MAX];
};

enum readings_event {
    READINGS_ROW,
    READINGS_NOTHING,
    READINGS_END, /* for now */
    READINGS_FAILED,
};

/* Waits for at most about that long. A faulty line is logged, and gives READINGS_NOTHING. */
enum readings_event readings_next(struct readings *readings, int wait_seconds, struct row *row);

#endif
