/* genann_read() takes the sizes in its file on trust, so it is not used. */
#include "model.h"

#include "rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Sums of such weights stay finite. Genann asserts that it never sees NaN. */
#define WEIGHT_MAX 1e100
#define PASS_PERCENT 80
#define SPACES " \t\r\n"

static char message[128];

static bool take_number(const char **text, double limit, double *number)
{
    char *end;

    *number = strtod(*text, &end);
    if (end == *text || !strchr(SPACES, *end) || !(fabs(*number) <= limit))
        return false;
    *text = end;
    return true;
}

static bool take_count(const char **text, int *count)
{
    double number;

    if (!take_number(text, 1e9, &number) || number < 0 || number != floor(number))
        return false;
    *count = (int)number;
    return true;
}

static const char *read_shape(const char **text, const struct samples *samples, genann **network)
{
    int inputs, layers, hidden, outputs;

    if (!take_count(text, &inputs) || !take_count(text, &layers) || !take_count(text, &hidden) ||
        !take_count(text, &outputs) || (layers && !hidden))
        return "it is not a network as genann_write() saves it";
    if (inputs != samples->inputs || outputs != samples->classes) {
        snprintf(message, sizeof(message), "it does not map %d measurements to %d classes",
                 samples->inputs, samples->classes);
        return message;
    }

    /* Genann computes this in int, where it could overflow. */
    const double last = layers ? hidden : inputs;
    const double inner = layers ? (inputs + 1.0) * hidden + (layers - 1) * (last + 1) * hidden : 0;
    if (inner + (last + 1) * outputs > MODEL_WEIGHTS_MAX)
        return "it is over the limit of 200,000 weights";
    *network = genann_init(inputs, layers, hidden, outputs);
    return *network ? NULL : "it does not fit the app's memory";
}

static const char *read_weights(const char *text, const char *end, genann *network)
{
    for (int i = 0; i < network->total_weights; i++)
        if (!take_number(&text, WEIGHT_MAX, &network->weight[i]))
            return text + strspn(text, SPACES) == end ? "it has too few weights for its layers"
                                                      : "a weight is not a number in range";
    return text + strspn(text, SPACES) == end ? NULL : "it goes on after its last weight";
}

/* The right shape is not enough: it may be for other data, or order its classes otherwise. */
static const char *check_answers(const genann *network, const struct samples *samples)
{
    const size_t correct = model_score(network, samples);

    if (correct * 100 >= samples->count * PASS_PERCENT)
        return NULL;
    snprintf(message, sizeof(message), "it gets only %zu of the app's %zu samples right", correct,
             samples->count);
    return message;
}

genann *model_read(const char *text, size_t size, const struct samples *samples, const char **fault)
{
    const char *rest = without_mark(text);
    genann *network = NULL;

    if ((*fault = read_shape(&rest, samples, &network)) ||
        (*fault = read_weights(rest, text + size, network)) ||
        (*fault = check_answers(network, samples))) {
        genann_free(network);
        return NULL;
    }
    return network;
}

int model_classify(const genann *network, const double *measurements)
{
    const double *scores = genann_run(network, measurements);
    int best = 0;

    for (int i = 1; i < network->outputs; i++)
        if (scores[i] > scores[best])
            best = i;
    return best;
}

size_t model_score(const genann *network, const struct samples *samples)
{
    size_t correct = 0;

    for (size_t i = 0; i < samples->count; i++)
        correct += model_classify(network, sample_at(samples, i)) == samples->answers[i];
    return correct;
}
