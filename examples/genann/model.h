/*
 * The model file, little-endian: "GENANN01", then u32 inputs, hidden layers, neurons in each hidden
 * layer and outputs, then every weight as an IEEE 754 double, in Genann's order.
 *
 * Genann's own reader takes the sizes in its file on trust, so it is not used.
 */
#ifndef MODEL_H
#define MODEL_H

#include <genann.h>
#include <stdbool.h>
#include <stdint.h>

bool model_write(const genann *network, FILE *out);

/* Returns an Iris classifier, or NULL with the reason in `*fault`. */
genann *model_read(const uint8_t *data, size_t size, const char **fault);

#endif
