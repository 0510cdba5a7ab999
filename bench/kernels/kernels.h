/*
 * A kernel sets up its data, does its work between start_timing() and stop_timing(), and returns a
 * checksum. Integer kernels give the same checksum everywhere. Floating-point ones agree to a
 * relative 1e-9, whether or not the compiler fuses multiply and add.
 */
#ifndef KERNELS_H
#define KERNELS_H

#include <stddef.h>
#include <stdint.h>

/* clang-format off */
#define KERNELS(X) \
    X(matmul) X(matvec) X(lu) X(cholesky) \
    X(spmv) X(cg) X(pagerank) \
    X(jacobi) X(wave) X(blur) X(life) \
    X(levenshtein) X(knapsack) X(floyd) \
    X(quicksort) X(mergesort) X(radixsort) \
    X(crc32) X(fnv) X(hashtable) \
    X(nbody) X(fft)
/* clang-format on */

#define DECLARE_KERNEL(name) double kernel_##name(void);
KERNELS(DECLARE_KERNEL)

/* Returns `value` in a way that no compiler can see through. */
int at_run_time(int value);

/* Zeroed memory whose pages have been touched. It is freed when the kernel returns. */
void *allocate(size_t count, size_t size);

/* The sequence starts again for each kernel. */
uint32_t random_bits(void);
int random_below(int limit);
double *random_doubles(int count); /* each from 0 up to 1 */
uint32_t *random_words(int count);
uint8_t *random_bytes(int count, int limit);

/* Both depend on the order of the values. The doubles should have one sign. */
double sum_doubles(const double *values, int count);
double hash_bytes(const void *data, size_t size);

void start_timing(void);
void stop_timing(void);

/* For main(). */
void begin_kernel(void);
void end_kernel(void);

#endif
