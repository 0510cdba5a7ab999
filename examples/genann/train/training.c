#include "training.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>

#define LEARNING_RATE 0.05
/* With the most inputs and classes, that stays under MODEL_WEIGHTS_MAX. */
#define HIDDEN_MAX 256
#define EPOCHS_MAX 1000000

static bool read_number(const char *text, uint64_t least, uint64_t most, uint64_t *number)
{
    char *end;

    errno = 0;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && !errno && *number >= least && *number <= most;
}

bool training_options(int argc, char **argv, struct training *training)
{
    static const struct option known[] = {{"seed", required_argument, NULL, 's'},
                                          {"epochs", required_argument, NULL, 'e'},
                                          {"hidden", required_argument, NULL, 'h'},
                                          {"print", no_argument, NULL, 'p'},
                                          {0}};
    bool is_good = true;

    *training = (struct training){.seed = 1, .epochs = 10, .hidden = 4};
    for (int letter; is_good && (letter = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        training->prints |= letter == 'p';
        is_good = letter == 's'   ? read_number(optarg, 0, UINT64_MAX, &training->seed)
                  : letter == 'e' ? read_number(optarg, 1, EPOCHS_MAX, &training->epochs)
                  : letter == 'h' ? read_number(optarg, 1, HIDDEN_MAX, &training->hidden)
                                  : letter == 'p';
    }
    if (is_good && optind == argc)
        return true;
    fputs("usage: train [--seed N] [--epochs 1..1000000] [--hidden 1..256] [--print]\n", stderr);
    return false;
}

genann *training_prepare(const struct training *training, const char *text, size_t size,
                         struct samples *samples)
{
    const char *fault = samples_read(text, size, samples);
    genann *network =
        fault ? NULL : genann_init(samples->inputs, 1, (int)training->hidden, samples->classes);

    if (!network)
        fprintf(stderr, "The data set is refused: %s.\n", fault ? fault : "it fills the memory");
    return network;
}

/* From 0 up to 1. Genann's default is rand(), which differs between C libraries. */
static double next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) / 0x1p53;
}

void training_run(const struct training *training, const struct samples *samples, genann *network)
{
    double wanted[CLASSES_MAX] = {0};
    uint64_t state = training->seed;

    for (int i = 0; i < network->total_weights; i++)
        network->weight[i] = next_random(&state) - 0.5;

    /* Data sets often come sorted by class, so samples are drawn at random. */
    for (uint64_t step = 0; step < training->epochs * samples->count; step++) {
        const size_t drawn = (size_t)(next_random(&state) * (double)samples->count);

        wanted[samples->answers[drawn]] = 1;
        genann_train(network, sample_at(samples, drawn), wanted, LEARNING_RATE);
        wanted[samples->answers[drawn]] = 0;
    }
    fprintf(stderr, "Trained a %d-%d-%d network, which gets %zu of its %zu samples right.\n",
            network->inputs, network->hidden, network->outputs, model_score(network, samples),
            samples->count);
}
