/* check_model SAMPLES.csv MODEL.txt: prints the app's verdict on a model, natively. */
#include "model.h"

#include <stdlib.h>

static size_t read_file(const char *path, char *text, size_t capacity)
{
    FILE *file = fopen(path, "rb");

    if (!file)
        abort();

    const size_t size = fread(text, 1, capacity - 1, file);
    text[size] = '\0';
    fclose(file);
    return size;
}

int main(int argc, char **argv)
{
    static char text[1 << 20];
    static struct samples samples;

    if (argc != 3)
        abort();

    const char *fault = samples_read(text, read_file(argv[1], text, sizeof(text)), &samples);
    genann *network =
        fault ? NULL : model_read(text, read_file(argv[2], text, sizeof(text)), &samples, &fault);

    if (!network)
        return puts(fault) == EOF;
    printf("%zu of %zu\n", model_score(network, &samples), samples.count);
    genann_free(network);
    return 0;
}
