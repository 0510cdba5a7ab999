/* A model is a network as genann_write() saves it, with the default activation function. */
#ifndef MODEL_H
#define MODEL_H

#include "samples.h"

#include <genann.h>

#define MODEL_WEIGHTS_MAX 200000

/*
 * Returns the network if it suits the samples and gets 80% of them right, or else NULL with the
 * reason in `*fault`. `text` has a NUL after its `size` bytes.
 */
genann *model_read(const char *text, size_t size, const struct samples *samples,
                   const char **fault);

int model_classify(const genann *network, const double *measurements);

/* How many of the samples it classifies correctly. */
size_t model_score(const genann *network, const struct samples *samples);

#endif
