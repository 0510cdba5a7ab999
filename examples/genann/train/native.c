/* The same training as a native program: train [OPTIONS] <DATA.csv >MODEL.txt */
#include "training.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
    static struct samples samples;
    static char *text;
    static genann *network;
    struct training training;
    size_t room = 0;

    if (!training_options(argc, argv, &training))
        return 2;

    /* Text has no NUL, so this reads all of it. One that does come is refused with its line. */
    const ssize_t size = getdelim(&text, &room, '\0', stdin);
    if (size < 0 && !feof(stdin)) {
        perror("The data set could not be read");
        return EXIT_FAILURE;
    }
    network = training_prepare(&training, text, size > 0 ? (size_t)size : 0, &samples);
    if (!network)
        return EXIT_FAILURE;
    training_run(&training, &samples, network);
    genann_write(network, stdout);
    if (putchar('\n') != EOF && fclose(stdout) == 0)
        return EXIT_SUCCESS;
    perror("The network could not be written");
    return EXIT_FAILURE;
}
