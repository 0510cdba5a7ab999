/* Training that gives the same network from the same seed, wherever it runs. */
#ifndef TRAINING_H
#define TRAINING_H

#include "model.h"

#include <stdbool.h>

struct training {
    uint64_t seed;
    uint64_t epochs;
    uint64_t hidden; /* neurons, in one layer */
    bool prints;
};

/* False, after a line of usage on standard error, if they are wrong. */
bool training_options(int argc, char **argv, struct training *training);

/* Reads the CSV text and makes a network for it. NULL, after a message, if it cannot. */
genann *training_prepare(const struct training *training, const char *text, size_t size,
                         struct samples *samples);

/* Ends with a line on standard error. */
void training_run(const struct training *training, const struct samples *samples, genann *network);

#endif
