/* Sorting 32-bit keys. */
#include "kernels.h"

static void quick_sort(uint32_t *keys, int low, int high)
{
    if (low >= high)
        return;

    uint32_t pivot = keys[low + (high - low) / 2];
    int i = low;
    int j = high;
    while (i <= j) {
        while (keys[i] < pivot)
            i++;
        while (keys[j] > pivot)
            j--;
        if (i <= j) {
            uint32_t key = keys[i];

            keys[i++] = keys[j];
            keys[j--] = key;
        }
    }
    quick_sort(keys, low, j);
    quick_sort(keys, i, high);
}

double kernel_quicksort(void)
{
    int n = at_run_time(120000);
    uint32_t *keys = random_words(n);

    start_timing();
    quick_sort(keys, 0, n - 1);
    stop_timing();
    return hash_bytes(keys, n * sizeof(*keys));
}

static void merge_sort(int n, uint32_t *keys, uint32_t *spare)
{
    if (n < 2)
        return;

    int half = n / 2;
    merge_sort(half, keys, spare);
    merge_sort(n - half, keys + half, spare);
    for (int i = 0; i < half; i++)
        spare[i] = keys[i];
    for (int left = 0, right = half, out = 0; left < half; out++)
        keys[out] = right < n && keys[right] < spare[left] ? keys[right++] : spare[left++];
}

double kernel_mergesort(void)
{
    int n = at_run_time(90000);
    uint32_t *keys = random_words(n);
    uint32_t *spare = allocate(n, sizeof(*spare));

    start_timing();
    merge_sort(n, keys, spare);
    stop_timing();
    return hash_bytes(keys, n * sizeof(*keys));
}

static void sort_by_byte(int n, int shift, const uint32_t *from, uint32_t *to)
{
    int place[257] = {0};

    for (int i = 0; i < n; i++)
        place[((from[i] >> shift) & 255) + 1]++;
    for (int digit = 0; digit < 256; digit++)
        place[digit + 1] += place[digit];
    for (int i = 0; i < n; i++)
        to[place[(from[i] >> shift) & 255]++] = from[i];
}

double kernel_radixsort(void)
{
    int n = at_run_time(300000);
    uint32_t *keys = random_words(n);
    uint32_t *spare = allocate(n, sizeof(*spare));

    start_timing();
    for (int shift = 0; shift < 32; shift += 16) {
        sort_by_byte(n, shift, keys, spare);
        sort_by_byte(n, shift + 8, spare, keys);
    }
    stop_timing();
    return hash_bytes(keys, n * sizeof(*keys));
}
