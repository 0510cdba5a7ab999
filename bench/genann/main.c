/*
 * Unmodified Genann on two networks. Standard input is the Iris data set. Prints a line of
 * "name nanoseconds checksum" for each step.
 */
#include "samples.h"

#include <genann.h>
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#define LEARNING_RATE 0.05
/* Pictures of 22 by 22 in 10 classes, and 202 hidden neurons, make 100,000 weights. */
#define PIXELS 484
#define PICTURE_CLASSES 10
#define PICTURE_NEURONS 202
#define PICTURES 50

static void require(int condition, const char *fault)
{
    if (!condition) {
        fprintf(stderr, "genann: %s\n", fault);
        exit(EXIT_FAILURE);
    }
}

static int64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* From -0.5 up to 0.5, and the same with every C library. */
static double next_random(void)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005U + 1442695040888963407U;
    return (double)(state >> 11) / 0x1p53 - 0.5;
}

static void train(const char *name, const genann *network, const struct samples *samples,
                  int rounds)
{
    double wanted[CLASSES_MAX] = {0}, checksum = 0;
    const int64_t start = now();

    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i < samples->count; i++) {
            wanted[samples->answers[i]] = 1;
            genann_train(network, sample_at(samples, i), wanted, LEARNING_RATE);
            wanted[samples->answers[i]] = 0;
        }

    const int64_t cost = now() - start;
    for (int i = 0; i < network->total_weights; i++)
        checksum += network->weight[i] * network->weight[i];
    printf("%s-train %" PRId64 " %.15g\n", name, cost, checksum);
}

static void infer(const char *name, const genann *network, const struct samples *samples,
                  int rounds)
{
    double checksum = 0;
    const int64_t start = now();

    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i < samples->count; i++)
            checksum += genann_run(network, sample_at(samples, i))[samples->answers[i]];
    printf("%s-infer %" PRId64 " %.15g\n", name, now() - start, checksum);
}

static void measure(const char *name, const struct samples *samples, int hidden, int rounds)
{
    genann *network = genann_init(samples->inputs, 1, hidden, samples->classes);

    require(network != NULL, "out of memory");
    for (int i = 0; i < network->total_weights; i++)
        network->weight[i] = next_random();
    train(name, network, samples, rounds);
    infer(name, network, samples, rounds);
    genann_free(network);
}

int main(void)
{
    static char text[8192];
    static double pixels[PICTURES * PIXELS];
    static uint8_t answers[PICTURES];
    static struct samples iris,
        pictures = {PICTURES, PIXELS, pixels, answers, PICTURE_CLASSES, {""}};
    const char *fault = samples_read(text, fread(text, 1, sizeof(text), stdin), &iris);

    require(!fault, fault);
    measure("iris", &iris, 4, 200);

    for (int i = 0; i < PICTURES * PIXELS; i++)
        pixels[i] = next_random();
    for (int i = 0; i < PICTURES; i++)
        answers[i] = (uint8_t)(i % PICTURE_CLASSES);
    measure("large", &pictures, PICTURE_NEURONS, 2);
    return EXIT_SUCCESS;
}
