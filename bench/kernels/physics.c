/* Particles and spectra. */
#include "kernels.h"

#include <math.h>

struct body {
    double position[3];
    double velocity[3];
    double mass;
};

static void advance(int n, struct body *bodies, double time)
{
    /* Softened, so that a close pass does not blow up rounding errors. */
    const double softening = 0.01;

    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++) {
            double apart[3];
            double square = softening;

            for (int k = 0; k < 3; k++) {
                apart[k] = bodies[j].position[k] - bodies[i].position[k];
                square += apart[k] * apart[k];
            }
            double pull = time / (square * sqrt(square));
            for (int k = 0; k < 3; k++) {
                bodies[i].velocity[k] += apart[k] * bodies[j].mass * pull;
                bodies[j].velocity[k] -= apart[k] * bodies[i].mass * pull;
            }
        }
    for (int i = 0; i < n; i++)
        for (int k = 0; k < 3; k++)
            bodies[i].position[k] += time * bodies[i].velocity[k];
}

double kernel_nbody(void)
{
    int n = at_run_time(250);
    int steps = at_run_time(18);
    struct body *bodies = allocate(n, sizeof(*bodies));
    double energy = 0;

    for (int i = 0; i < n; i++) {
        for (int k = 0; k < 3; k++)
            bodies[i].position[k] = random_below(1024) / 1024.0;
        bodies[i].mass = (1 + random_below(16)) / 1024.0;
    }
    start_timing();
    for (int step = 0; step < steps; step++)
        advance(n, bodies, 0.005);
    stop_timing();
    for (int i = 0; i < n; i++)
        for (int k = 0; k < 3; k++)
            energy += bodies[i].mass * bodies[i].velocity[k] * bodies[i].velocity[k];
    return energy;
}

struct complex {
    double re, im;
};

/* Radix 2, in place. The result is in bit-reversed order. */
static void transform(int n, const struct complex *roots, struct complex *x)
{
    for (int half = n / 2, stride = 1; half > 0; half /= 2, stride *= 2)
        for (int start = 0; start < n; start += 2 * half)
            for (int k = 0; k < half; k++) {
                struct complex a = x[start + k];
                struct complex b = x[start + k + half];
                struct complex w = roots[k * stride];
                double re = a.re - b.re;
                double im = a.im - b.im;

                x[start + k] = (struct complex){a.re + b.re, a.im + b.im};
                x[start + k + half] =
                    (struct complex){re * w.re - im * w.im, re * w.im + im * w.re};
            }
}

double kernel_fft(void)
{
    int n = at_run_time(8192);
    int frames = at_run_time(20);
    double *signal = random_doubles(n * frames);
    double *power = allocate(n, sizeof(*power));
    struct complex *x = allocate(n, sizeof(*x));
    struct complex *roots = allocate(n / 2, sizeof(*roots));

    for (int k = 0; k < n / 2; k++) {
        double angle = -2 * acos(-1) * k / n;

        roots[k] = (struct complex){cos(angle), sin(angle)};
    }
    start_timing();
    for (int frame = 0; frame < frames; frame++) {
        for (int i = 0; i < n; i++)
            x[i] = (struct complex){signal[frame * n + i] - 0.5, 0};
        transform(n, roots, x);
        for (int i = 0; i < n; i++)
            power[i] += x[i].re * x[i].re + x[i].im * x[i].im;
    }
    stop_timing();
    return sum_doubles(power, n);
}
