/* Dynamic programming. */
#include "kernels.h"

static int min(int a, int b)
{
    return a < b ? a : b;
}

/* Leaves in `row` the edit distance from a to each prefix of b. */
static void edit_distances(int n, const uint8_t *a, const uint8_t *b, int *row)
{
    for (int j = 0; j <= n; j++)
        row[j] = j;
    for (int i = 1; i <= n; i++) {
        int diagonal = row[0];

        row[0] = i;
        for (int j = 1; j <= n; j++) {
            int replace = diagonal + (a[i - 1] != b[j - 1]);

            diagonal = row[j];
            row[j] = min(replace, min(row[j], row[j - 1]) + 1);
        }
    }
}

double kernel_levenshtein(void)
{
    int n = at_run_time(1300);
    uint8_t *a = random_bytes(n, 4);
    uint8_t *b = random_bytes(n, 4);
    int *row = allocate(n + 1, sizeof(*row));

    start_timing();
    edit_distances(n, a, b, row);
    stop_timing();
    return hash_bytes(row, (n + 1) * sizeof(*row));
}

static void pack(int items, const uint8_t *weight, const uint8_t *value, int capacity, int *best)
{
    for (int i = 0; i < items; i++)
        for (int room = capacity; room >= weight[i]; room--) {
            int with_item = best[room - weight[i]] + value[i];

            if (with_item > best[room])
                best[room] = with_item;
        }
}

double kernel_knapsack(void)
{
    int items = at_run_time(250);
    int capacity = at_run_time(10000);
    uint8_t *weight = random_bytes(items, 256);
    uint8_t *value = random_bytes(items, 256);
    int *best = allocate(capacity + 1, sizeof(*best));

    start_timing();
    pack(items, weight, value, capacity, best);
    stop_timing();
    return hash_bytes(best, (capacity + 1) * sizeof(*best));
}

static void shortest_paths(int n, int *distance)
{
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++) {
            int to_k = distance[i * n + k];

            for (int j = 0; j < n; j++)
                distance[i * n + j] = min(distance[i * n + j], to_k + distance[k * n + j]);
        }
}

double kernel_floyd(void)
{
    int n = at_run_time(200);
    int *distance = allocate((size_t)n * n, sizeof(*distance));

    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            distance[i * n + j] = i == j ? 0 : 1 + random_below(1000);
    start_timing();
    shortest_paths(n, distance);
    stop_timing();
    return hash_bytes(distance, sizeof(*distance) * n * n);
}
