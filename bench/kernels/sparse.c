/* Sparse linear algebra, in compressed rows. */
#include "kernels.h"

struct matrix {
    int rows;
    int *start; /* of each row's entries, and then their end */
    int *column;
    double *value;
};

static struct matrix empty_matrix(int rows, int most_per_row)
{
    struct matrix m = {.rows = rows};

    m.start = allocate(rows + 1, sizeof(*m.start));
    m.column = allocate((size_t)rows * most_per_row, sizeof(*m.column));
    m.value = allocate((size_t)rows * most_per_row, sizeof(*m.value));
    return m;
}

/* Rows of uneven length, each of which sums to 1. */
static struct matrix random_matrix(int rows, int most_per_row)
{
    struct matrix m = empty_matrix(rows, most_per_row);

    for (int i = 0; i < rows; i++) {
        int count = 1 + random_below(most_per_row);

        m.start[i + 1] = m.start[i] + count;
        for (int k = m.start[i]; k < m.start[i + 1]; k++) {
            m.column[k] = random_below(rows);
            m.value[k] = 1.0 / count;
        }
    }
    return m;
}

/* The five-point Laplacian, shifted so that it is well conditioned. */
static struct matrix grid_matrix(int side)
{
    struct matrix m = empty_matrix(side * side, 5);
    int count = 0;

    for (int i = 0; i < m.rows; i++) {
        int x = i % side;
        int columns[5] = {i - side, x > 0 ? i - 1 : -1, i, x < side - 1 ? i + 1 : -1, i + side};

        for (int k = 0; k < 5; k++)
            if (columns[k] >= 0 && columns[k] < m.rows) {
                m.column[count] = columns[k];
                m.value[count++] = columns[k] == i ? 4.1 : -1;
            }
        m.start[i + 1] = count;
    }
    return m;
}

static void multiply(const struct matrix *m, const double *x, double *y)
{
    for (int i = 0; i < m->rows; i++) {
        double sum = 0;

        for (int k = m->start[i]; k < m->start[i + 1]; k++)
            sum += m->value[k] * x[m->column[k]];
        y[i] = sum;
    }
}

double kernel_spmv(void)
{
    int n = at_run_time(6000);
    int rounds = at_run_time(16);
    struct matrix m = random_matrix(n, at_run_time(32));
    double *x = random_doubles(n);
    double *y = allocate(n, sizeof(*y));

    start_timing();
    for (int round = 0; round < rounds; round++) {
        multiply(&m, x, y);
        multiply(&m, y, x);
    }
    stop_timing();
    return sum_doubles(x, n);
}

static double dot(int n, const double *a, const double *b)
{
    double sum = 0;

    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Solves m x = r, from x = 0. */
static void conjugate_gradient(const struct matrix *m, int steps, double *x, double *r, double *p,
                               double *q)
{
    int n = m->rows;
    double error = dot(n, r, r);

    for (int i = 0; i < n; i++)
        p[i] = r[i];
    for (int step = 0; step < steps; step++) {
        multiply(m, p, q);
        double alpha = error / dot(n, p, q);
        for (int i = 0; i < n; i++) {
            x[i] += alpha * p[i];
            r[i] -= alpha * q[i];
        }
        double next_error = dot(n, r, r);
        double beta = next_error / error;
        for (int i = 0; i < n; i++)
            p[i] = r[i] + beta * p[i];
        error = next_error;
    }
}

double kernel_cg(void)
{
    struct matrix m = grid_matrix(at_run_time(100));
    double *r = random_doubles(m.rows);
    double *x = allocate(m.rows, sizeof(*x));
    double *p = allocate(m.rows, sizeof(*p));
    double *q = allocate(m.rows, sizeof(*q));

    start_timing();
    conjugate_gradient(&m, at_run_time(35), x, r, p, q);
    stop_timing();
    return sum_doubles(x, m.rows);
}

static void rank_pages(const struct matrix *links, int steps, double *rank, double *next)
{
    const double damping = 0.85;
    int n = links->rows;

    for (int i = 0; i < n; i++)
        rank[i] = 1.0 / n;
    for (int step = 0; step < steps; step++) {
        for (int i = 0; i < n; i++)
            next[i] = (1 - damping) / n;
        for (int i = 0; i < n; i++) {
            double share = damping * rank[i] / (links->start[i + 1] - links->start[i]);

            for (int k = links->start[i]; k < links->start[i + 1]; k++)
                next[links->column[k]] += share;
        }
        for (int i = 0; i < n; i++)
            rank[i] = next[i];
    }
}

double kernel_pagerank(void)
{
    int n = at_run_time(10000);
    struct matrix links = random_matrix(n, at_run_time(16));
    double *rank = allocate(n, sizeof(*rank));
    double *next = allocate(n, sizeof(*next));

    start_timing();
    rank_pages(&links, at_run_time(30), rank, next);
    stop_timing();
    return sum_doubles(rank, n);
}
