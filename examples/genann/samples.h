/* Labelled samples: rows of measurements, each with its class in the last cell. */
#ifndef SAMPLES_H
#define SAMPLES_H

#include <stddef.h>
#include <stdint.h>

#define CLASSES_MAX 256
#define CLASS_NAME_SIZE 64

struct samples {
    size_t count;
    int inputs;
    double *measurements; /* `inputs` for each sample */
    uint8_t *answers;     /* a class for each sample */
    /* In the order of their names, which is that of a network's outputs. */
    int classes;
    char names[CLASSES_MAX][CLASS_NAME_SIZE];
};

/* Returns NULL, or what is wrong with the CSV text. `samples` starts as zeros, and is kept. */
const char *samples_read(const char *text, size_t size, struct samples *samples);

static inline const double *sample_at(const struct samples *samples, size_t index)
{
    return samples->measurements + index * (size_t)samples->inputs;
}

#endif
