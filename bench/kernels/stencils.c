/* Stencils on square and cubic grids, whose borders stay fixed. */
#include "kernels.h"

static void relax(int n, const double *from, double *to)
{
    for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++) {
            int i = y * n + x;

            to[i] = 0.25 * (from[i - n] + from[i - 1] + from[i + 1] + from[i + n]);
        }
}

double kernel_jacobi(void)
{
    int n = at_run_time(250);
    int rounds = at_run_time(30);
    double *a = random_doubles(n * n);
    double *b = random_doubles(n * n);

    start_timing();
    for (int round = 0; round < rounds; round++) {
        relax(n, a, b);
        relax(n, b, a);
    }
    stop_timing();
    return sum_doubles(a, n * n);
}

/* One leapfrog step of the wave equation: `other` goes from the last field to the next. */
static void propagate(int n, const double *field, double *other)
{
    int plane = n * n;

    for (int z = 1; z < n - 1; z++)
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++) {
                int i = z * plane + y * n + x;
                double around = field[i - 1] + field[i + 1] + field[i - n] + field[i + n] +
                                field[i - plane] + field[i + plane];

                other[i] = 2 * field[i] - other[i] + 0.2 * (around - 6 * field[i]);
            }
}

double kernel_wave(void)
{
    int n = at_run_time(48);
    int rounds = at_run_time(10);
    double *a = random_doubles(n * n * n);
    double *b = random_doubles(n * n * n);

    start_timing();
    for (int round = 0; round < rounds; round++) {
        propagate(n, a, b);
        propagate(n, b, a);
    }
    stop_timing();
    return sum_doubles(a, n * n * n);
}

static void smooth(int n, const uint8_t *from, uint8_t *to)
{
    static const int weights[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};

    for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++) {
            int sum = 8;

            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++)
                    sum += weights[dy + 1][dx + 1] * from[(y + dy) * n + x + dx];
            to[y * n + x] = (uint8_t)(sum / 16);
        }
}

double kernel_blur(void)
{
    int n = at_run_time(640);
    int rounds = at_run_time(8);
    uint8_t *a = random_bytes(n * n, 256);
    uint8_t *b = random_bytes(n * n, 256);

    start_timing();
    for (int round = 0; round < rounds; round++) {
        smooth(n, a, b);
        smooth(n, b, a);
    }
    stop_timing();
    return hash_bytes(a, (size_t)n * n);
}

static void next_generation(int n, const uint8_t *from, uint8_t *to)
{
    for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++) {
            int i = y * n + x;
            int neighbours = from[i - n - 1] + from[i - n] + from[i - n + 1] + from[i - 1] +
                             from[i + 1] + from[i + n - 1] + from[i + n] + from[i + n + 1];

            to[i] = neighbours == 3 || (neighbours == 2 && from[i]);
        }
}

double kernel_life(void)
{
    int n = at_run_time(200);
    int rounds = at_run_time(14);
    uint8_t *a = random_bytes(n * n, 2);
    uint8_t *b = random_bytes(n * n, 2);

    start_timing();
    for (int round = 0; round < rounds; round++) {
        next_generation(n, a, b);
        next_generation(n, b, a);
    }
    stop_timing();
    return hash_bytes(a, (size_t)n * n);
}
