#include "model.h"

#include "iris.h"

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file is written as it is in memory");

#define MAGIC "GENANN01"
/* Genann computes sizes in int; these keep it far from overflow. */
#define MAX_HIDDEN_LAYERS 4
#define MAX_HIDDEN 64
/* Sums of such weights stay finite. Genann asserts that it never sees NaN. */
#define MAX_WEIGHT 1e6

struct header {
    char magic[sizeof(MAGIC) - 1];
    uint32_t inputs, hidden_layers, hidden, outputs;
};

bool model_write(const genann *network, FILE *out)
{
    struct header header = {MAGIC, network->inputs, network->hidden_layers, network->hidden,
                            network->outputs};
    size_t weights = (size_t)network->total_weights;

    return fwrite(&header, sizeof(header), 1, out) == 1 &&
           fwrite(network->weight, sizeof(double), weights, out) == weights;
}

static const char *read_header(struct header *header, const uint8_t *data, size_t size)
{
    if (size < sizeof(*header) || memcmp(data, MAGIC, sizeof(header->magic)) != 0)
        return "it is not a model file";
    memcpy(header, data, sizeof(*header));
    if (header->inputs != IRIS_MEASUREMENTS || header->outputs != IRIS_SPECIES)
        return "it does not map 4 measurements to 3 species";
    if (header->hidden_layers < 1 || header->hidden_layers > MAX_HIDDEN_LAYERS ||
        header->hidden < 1 || header->hidden > MAX_HIDDEN)
        return "it must have 1 to 4 hidden layers of 1 to 64 neurons";
    return NULL;
}

static const char *read_weights(genann *network, const uint8_t *data, size_t size)
{
    if (size != (size_t)network->total_weights * sizeof(double))
        return "its size does not match its layers";
    memcpy(network->weight, data, size);
    for (int i = 0; i < network->total_weights; i++)
        if (isnan(network->weight[i]) || fabs(network->weight[i]) > MAX_WEIGHT)
            return "a weight is out of range";
    return NULL;
}

genann *model_read(const uint8_t *data, size_t size, const char **fault)
{
    struct header header;

    *fault = read_header(&header, data, size);
    if (*fault)
        return NULL;

    genann *network =
        genann_init(IRIS_MEASUREMENTS, (int)header.hidden_layers, (int)header.hidden, IRIS_SPECIES);
    *fault = network ? read_weights(network, data + sizeof(header), size - sizeof(header))
                     : "it does not fit the app's memory";
    if (*fault) {
        genann_free(network);
        return NULL;
    }
    return network;
}
