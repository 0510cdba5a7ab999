/* The app: gets its model by attestation, and classifies samples that training never saw. */
#include "iris.h"
#include "model.h"
#include "secret.h"

#include <stdlib.h>
#include <watz_codes.h>

static const struct sample samples[] = {
#include "iris-held-out.inc"
};
static const char *const names[IRIS_SPECIES] = {"setosa", "versicolor", "virginica"};

static genann *fetch_model(void)
{
    uint8_t *data;
    uint32_t size;
    const char *fault;
    genann *network = NULL;
    int code = fetch_secret(&data, &size);

    if (code != WATZ_OK)
        fprintf(stderr, "No model: %s: %s\n", watz_code_slug(code), watz_code_meaning(code));
    else if (!(network = model_read(data, size, &fault)))
        fprintf(stderr, "The model is refused: %s.\n", fault);
    free(data);
    return network;
}

static enum species classify(const genann *network, const struct sample *sample)
{
    const double *scores = genann_run(network, sample->measurements);
    enum species best = SETOSA;

    for (enum species species = SETOSA; species < IRIS_SPECIES; species++)
        if (scores[species] > scores[best])
            best = species;
    return best;
}

int main(void)
{
    const size_t count = sizeof(samples) / sizeof(samples[0]);
    size_t correct = 0;
    genann *network = fetch_model();

    if (!network)
        return EXIT_FAILURE;
    for (const struct sample *sample = samples; sample < samples + count; sample++) {
        enum species answer = classify(network, sample);

        if (answer == sample->species) {
            correct++;
            printf("sample %3d: %s\n", sample->row, names[answer]);
        } else {
            printf("sample %3d: %s, but it is %s\n", sample->row, names[answer],
                   names[sample->species]);
        }
    }
    printf("%zu of %zu samples classified correctly inside the TEE\n", correct, count);
    genann_free(network);
    return EXIT_SUCCESS;
}
