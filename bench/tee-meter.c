/* Preloaded into a program, this prints how many nanoseconds it spent in calls to TAs. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <tee_client_api.h>
#include <time.h>

static uint64_t total;

static uint64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

TEEC_Result TEEC_InvokeCommand(TEEC_Session *session, uint32_t command, TEEC_Operation *operation,
                               uint32_t *origin)
{
    __typeof__(TEEC_InvokeCommand) *invoke = dlsym(RTLD_NEXT, "TEEC_InvokeCommand");
    const uint64_t start = now();
    const TEEC_Result result = invoke(session, command, operation, origin);

    total += now() - start;
    return result;
}

__attribute__((destructor)) static void report(void)
{
    if (total)
        fprintf(stderr, "in the TEE: %" PRIu64 "\n", total);
}
