/* Arguments, environment, random numbers, signals and exit. */
#include "runtime/app.h"
#include "runtime/engine.h"
#include "runtime/linear_memory.h"
#include "runtime/wasi/wasi.h"

/* Small enough that a stop does not wait long for the generator. */
#define RANDOM_STEP 4096U
#define KILLED_BY_SIGNAL 128U

/* Those of WASI's signals that do not end a process. */
enum {
    SIGNAL_NONE = 0,
    SIGNAL_PIPE = 13,
    SIGNAL_CHILD = 16,
    SIGNAL_CONTINUE = 17,
    SIGNAL_FIRST_STOP = 18,
    SIGNAL_LAST_STOP = 21,
    SIGNAL_URGENT = 22,
    SIGNAL_WINDOW = 27,
    SIGNAL_COUNT = 31,
};

/* A list of strings, after an optional first one. */
struct strings {
    const struct watz_bytes *first;
    struct watz_list rest;
};

static struct strings arguments(void)
{
    return (struct strings){&watz_app()->launch.app, watz_app()->launch.arguments};
}

static struct strings environment(void)
{
    return (struct strings){NULL, watz_app()->launch.environment};
}

static bool next_string(struct strings *strings, struct watz_bytes *string)
{
    if (!strings->first)
        return watz_list_next(&strings->rest, string);
    *string = *strings->first;
    strings->first = NULL;
    return true;
}

static wasi_errno get_sizes(struct strings strings, uint32_t count_at, uint32_t size_at)
{
    uint8_t *count_out = watz_app_bytes(count_at, sizeof(uint32_t));
    uint8_t *size_out = watz_app_bytes(size_at, sizeof(uint32_t));
    uint32_t count = 0;
    uint32_t size = 0;

    if (!count_out || !size_out)
        return WASI_EFAULT;
    for (struct watz_bytes string; next_string(&strings, &string); count++)
        size += (uint32_t)string.size + 1;
    watz_store32(count_out, count);
    watz_store32(size_out, size);
    return WASI_SUCCESS;
}

static wasi_errno get_strings(struct strings strings, uint32_t pointer_at, uint32_t text_at)
{
    for (struct watz_bytes string; next_string(&strings, &string);) {
        uint8_t *pointer = watz_app_bytes(pointer_at, sizeof(uint32_t));
        uint8_t *text = watz_app_bytes(text_at, string.size + 1);

        if (!pointer || !text)
            return WASI_EFAULT;
        watz_store32(pointer, text_at);
        memcpy(text, string.data, string.size);
        text[string.size] = '\0';
        pointer_at += sizeof(uint32_t);
        text_at += (uint32_t)string.size + 1;
    }
    return WASI_SUCCESS;
}

wasi_errno wasi_args_sizes_get(WATZ_CALLER, uint32_t count_at, uint32_t size_at)
{
    return get_sizes(arguments(), count_at, size_at);
}

wasi_errno wasi_args_get(WATZ_CALLER, uint32_t pointers_at, uint32_t text_at)
{
    return get_strings(arguments(), pointers_at, text_at);
}

wasi_errno wasi_environ_sizes_get(WATZ_CALLER, uint32_t count_at, uint32_t size_at)
{
    return get_sizes(environment(), count_at, size_at);
}

wasi_errno wasi_environ_get(WATZ_CALLER, uint32_t pointers_at, uint32_t text_at)
{
    return get_strings(environment(), pointers_at, text_at);
}

wasi_errno wasi_random_get(WATZ_CALLER, uint32_t buffer_at, uint32_t size)
{
    uint8_t *buffer = watz_app_bytes(buffer_at, size);

    if (!buffer)
        return WASI_EFAULT;
    for (size_t done = 0; done < size; done += RANDOM_STEP)
        if (watz_random(buffer + done, size - done < RANDOM_STEP ? size - done : RANDOM_STEP) !=
            WATZ_OK)
            return WASI_EIO;
    return WASI_SUCCESS;
}

void wasi_proc_exit(WATZ_CALLER, uint32_t status)
{
    watz_engine_exit(WATZ_OK, status, "");
}

/* An app has no handlers, so a signal has its default effect. */
wasi_errno wasi_proc_raise(WATZ_CALLER, uint32_t signal)
{
    if (signal >= SIGNAL_COUNT)
        return WASI_EINVAL;
    if (signal >= SIGNAL_FIRST_STOP && signal <= SIGNAL_LAST_STOP)
        return WASI_ENOTSUP;
    if (signal == SIGNAL_NONE || signal == SIGNAL_PIPE || signal == SIGNAL_CHILD ||
        signal == SIGNAL_CONTINUE || signal == SIGNAL_URGENT || signal == SIGNAL_WINDOW)
        return WASI_SUCCESS;
    watz_engine_exit(WATZ_OK, KILLED_BY_SIGNAL + signal, "");
}

/* The app has no other thread, and Linux preempts it like any process. */
wasi_errno wasi_sched_yield(WATZ_CALLER)
{
    return WASI_SUCCESS;
}
