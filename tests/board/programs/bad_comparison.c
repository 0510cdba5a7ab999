/* Faults in a function that the C library calls. */
#include <stdlib.h>

static int compare(const void *a, const void *b)
{
    return **(const int *const *)a - **(const int *const *)b;
}

__attribute__((noinline)) void sort_readings(const int **readings, size_t count)
{
    qsort((void *)readings, count, sizeof(*readings), compare);
}

int main(int argc, char **argv)
{
    const int *readings[] = {&argc, (const int *)0x7654320, &argc};

    (void)argv;
    sort_readings(readings, 3);
    return *readings[0];
}
