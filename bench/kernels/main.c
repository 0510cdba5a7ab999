/* kernels [NAME...]: prints "name nanoseconds checksum" for each kernel, by default for all. */
#include "kernels.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct kernel {
    const char *name;
    double (*run)(void);
};

#define KERNEL_ENTRY(name) {#name, kernel_##name},
static const struct kernel kernels[] = {KERNELS(KERNEL_ENTRY){NULL, NULL}};

static int64_t started, elapsed;

static int64_t now(void)
{
    struct timespec time;

    if (clock_gettime(CLOCK_MONOTONIC, &time) != 0) {
        perror("kernels: clock_gettime");
        exit(EXIT_FAILURE);
    }
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

void start_timing(void)
{
    started = now();
}

void stop_timing(void)
{
    elapsed = now() - started;
}

static const struct kernel *find(const char *name)
{
    for (const struct kernel *kernel = kernels; kernel->name; kernel++)
        if (strcmp(kernel->name, name) == 0)
            return kernel;

    fprintf(stderr, "kernels: there is no kernel '%s'. Choose from:", name);
    for (const struct kernel *kernel = kernels; kernel->name; kernel++)
        fprintf(stderr, " %s", kernel->name);
    fputc('\n', stderr);
    exit(2);
}

static void measure(const struct kernel *kernel)
{
    begin_kernel();
    double checksum = kernel->run();
    end_kernel();
    printf("%s %" PRId64 " %.15g\n", kernel->name, elapsed, checksum);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        find(argv[i]);
    for (int i = 1; i < argc; i++)
        measure(find(argv[i]));
    if (argc <= 1)
        for (const struct kernel *kernel = kernels; kernel->name; kernel++)
            measure(kernel);
    return EXIT_SUCCESS;
}
