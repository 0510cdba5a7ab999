/* train: gets a data set by attestation, trains on it in the TEE, and publishes the network. */
#include "training.h"

#include <stdlib.h>
#include <watz.h>

#define MESSAGE_MAX 16384
/* genann_write() takes at most 29 bytes for a weight. */
#define PUBLISHED_WEIGHTS_MAX 560

static genann *prepare(const struct training *training, struct samples *samples)
{
    watz_secret_data data;
    const watz_code code = watz_secret_fetch("default", &data);

    if (code != WATZ_OK) {
        fprintf(stderr, "No data set: %s: %s\n", watz_code_slug(code), watz_code_meaning(code));
        return NULL;
    }

    genann *network = training_prepare(training, (const char *)data.bytes, data.size, samples);
    watz_secret_free(&data);
    return network;
}

/* The weights tell of the data, so root gets them only if the signed arguments say `--print`. */
static bool hand_over(const struct training *training, const genann *network)
{
    static char text[MESSAGE_MAX];
    FILE *out = training->prints ? stdout : fmemopen(text, sizeof(text), "w");

    if (out)
        genann_write(network, out);
    if (!out || fputc('\n', out) == EOF || fclose(out) != 0) {
        perror("The network could not be written");
        return false;
    }

    const watz_code code = training->prints ? WATZ_OK : watz_publish(text, strlen(text));
    if (code != WATZ_OK)
        fprintf(stderr, "The network could not be published: %s\n", watz_code_meaning(code));
    return code == WATZ_OK;
}

int main(int argc, char **argv)
{
    static struct samples samples;
    struct training training;

    if (!training_options(argc, argv, &training))
        return 2;

    genann *network = prepare(&training, &samples);
    if (!network)
        return EXIT_FAILURE;
    if (!training.prints && network->total_weights > PUBLISHED_WEIGHTS_MAX) {
        fputs("Over 560 weights do not fit in one message. Use a smaller --hidden.\n", stderr);
        return EXIT_FAILURE;
    }
    training_run(&training, &samples, network);
    return hand_over(&training, network) ? EXIT_SUCCESS : EXIT_FAILURE;
}
