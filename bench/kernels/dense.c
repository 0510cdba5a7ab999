/* Dense linear algebra, on row-major matrices. */
#include "kernels.h"

#include <math.h>

static void multiply(int n, const double *a, const double *b, double *c)
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++) {
            double factor = a[i * n + k];

            for (int j = 0; j < n; j++)
                c[i * n + j] += factor * b[k * n + j];
        }
}

double kernel_matmul(void)
{
    int n = at_run_time(190);
    double *a = random_doubles(n * n);
    double *b = random_doubles(n * n);
    double *c = allocate((size_t)n * n, sizeof(*c));

    start_timing();
    multiply(n, a, b, c);
    stop_timing();
    return sum_doubles(c, n * n);
}

/* Leaves the dominant eigenvector in x. */
static void power_iteration(int n, int steps, const double *a, double *x, double *y)
{
    for (int step = 0; step < steps; step++) {
        double squares = 0;

        for (int i = 0; i < n; i++) {
            double sum = 0;

            for (int j = 0; j < n; j++)
                sum += a[i * n + j] * x[j];
            y[i] = sum;
            squares += sum * sum;
        }
        double norm = sqrt(squares);
        for (int i = 0; i < n; i++)
            x[i] = y[i] / norm;
    }
}

double kernel_matvec(void)
{
    int n = at_run_time(400);
    double *a = random_doubles(n * n);
    double *x = random_doubles(n);
    double *y = allocate(n, sizeof(*y));

    start_timing();
    power_iteration(n, at_run_time(30), a, x, y);
    stop_timing();
    return sum_doubles(x, n);
}

/* Symmetric, with a diagonal heavy enough that factoring needs no pivots. */
static double *dominant_matrix(int n)
{
    double *a = random_doubles(n * n);

    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++)
            a[i * n + j] = a[j * n + i];
        a[i * n + i] += n;
    }
    return a;
}

static void factor_lu(int n, double *a)
{
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++) {
            double factor = a[i * n + k] / a[k * n + k];

            a[i * n + k] = factor;
            for (int j = k + 1; j < n; j++)
                a[i * n + j] -= factor * a[k * n + j];
        }
}

double kernel_lu(void)
{
    int n = at_run_time(270);
    double *a = dominant_matrix(n);

    start_timing();
    factor_lu(n, a);
    stop_timing();
    return sum_doubles(a, n * n);
}

static void factor_cholesky(int n, const double *a, double *lower)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            double sum = a[i * n + j];

            for (int k = 0; k < j; k++)
                sum -= lower[i * n + k] * lower[j * n + k];
            lower[i * n + j] = i == j ? sqrt(sum) : sum / lower[j * n + j];
        }
}

double kernel_cholesky(void)
{
    int n = at_run_time(300);
    double *a = dominant_matrix(n);
    double *lower = allocate((size_t)n * n, sizeof(*lower));

    start_timing();
    factor_cholesky(n, a, lower);
    stop_timing();
    return sum_doubles(lower, n * n);
}
