/* train MODEL.bin: trains the network on the developer's machine. Every run gives the same file. */
#include "iris.h"
#include "model.h"

#include <stdlib.h>

#define HIDDEN_NEURONS 4
#define EPOCHS 2000
#define LEARNING_RATE 0.05

static const struct sample samples[] = {
#include "iris-training.inc"
};

/* From 0 up to 1. Genann's default is rand(), which differs between C libraries. */
static double next_random(void)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005U + 1442695040888963407U;
    return (double)(state >> 11) / 0x1p53;
}

static void train(genann *network)
{
    for (int i = 0; i < network->total_weights; i++)
        network->weight[i] = next_random() - 0.5;

    /* The data is sorted by species, so it is drawn at random. */
    const size_t count = sizeof(samples) / sizeof(samples[0]);
    for (size_t step = 0; step < EPOCHS * count; step++) {
        const struct sample *sample = &samples[(size_t)(next_random() * (double)count)];
        double wanted[IRIS_SPECIES] = {0};

        wanted[sample->species] = 1;
        genann_train(network, sample->measurements, wanted, LEARNING_RATE);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: train MODEL.bin\n", stderr);
        return EXIT_FAILURE;
    }
    genann *network = genann_init(IRIS_MEASUREMENTS, 1, HIDDEN_NEURONS, IRIS_SPECIES);
    if (!network) {
        perror("genann_init");
        return EXIT_FAILURE;
    }
    train(network);

    FILE *out = fopen(argv[1], "wb");
    bool written = out && model_write(network, out);
    if (out && fclose(out) != 0)
        written = false;
    if (!written)
        perror(argv[1]);
    genann_free(network);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
