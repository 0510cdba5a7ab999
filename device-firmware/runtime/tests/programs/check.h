/* These programs check themselves. The first argument names the case to run. */
#ifndef CHECK_H
#define CHECK_H

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wasi/api.h>

#define CHECK(claim)                                                                               \
    ((claim) ? (void)0                                                                             \
             : (fprintf(stderr, "line %d: %s (errno %d)\n", __LINE__, #claim, errno), exit(1)))
#define FAILS(call, error) CHECK((call) == -1 && errno == (error))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MILLISECOND 1000000ULL
#define OUTSIDE ((void *)0xfffffff0)

struct test_case {
    const char *name;
    void (*run)(char **arguments);
};

#define CASE(name) {#name, name}
#define MAIN(...)                                                                                  \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        static const struct test_case cases[] = {__VA_ARGS__};                                     \
                                                                                                   \
        for (size_t i = 0; argc > 1 && i < COUNT(cases); i++) {                                    \
            if (strcmp(argv[1], cases[i].name) == 0) {                                             \
                cases[i].run(argv + 2);                                                            \
                return 0;                                                                          \
            }                                                                                      \
        }                                                                                          \
        return 2;                                                                                  \
    }

static inline uint64_t now(__wasi_clockid_t clock)
{
    __wasi_timestamp_t time = 0;

    CHECK(__wasi_clock_time_get(clock, 0, &time) == 0);
    return time;
}

static inline uint64_t steady(void)
{
    return now(__WASI_CLOCKID_MONOTONIC);
}

static inline void say(const char *line)
{
    puts(line);
    fflush(stdout);
}

#endif
