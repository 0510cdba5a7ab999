#include "door/output.h"

#include "door/streams.h"

#include <errno.h>
#include <time.h>

#define PERIOD_NS 50000000L
#define NANOSECONDS 1000000000L

static void pass_on(struct watz_output *output, uint32_t stream, struct watz_bytes bytes)
{
    const struct watz_door_settings *settings = output->settings;
    const watz_code code = watz_stream_write(settings->streams[stream], settings->stop_fd, bytes);

    if (code == WATZ_OK)
        return;
    /* The app learns the reason at its next write. */
    __atomic_fetch_or(&output->shared->failed, 1U << stream, __ATOMIC_RELAXED);
    output->is_lost |= code != watz_error_code(EPIPE) && code != WATZ_STOPPED;
}

/* Records of one stream that follow each other become one write. */
static void drain(struct watz_output *output)
{
    const uint32_t end = __atomic_load_n(&output->shared->size, __ATOMIC_ACQUIRE);
    uint8_t text[WATZ_DOOR_OUTPUT_SIZE];
    uint32_t text_stream = 1;
    size_t text_size = 0;

    for (uint32_t head; end <= WATZ_DOOR_OUTPUT_SIZE && output->taken + sizeof(head) <= end;) {
        const uint8_t *record = output->shared->records + output->taken;

        memcpy(&head, record, sizeof(head));

        const uint32_t stream = head >> WATZ_DOOR_RECORD_SIZE_BITS;
        const uint32_t size = head - (stream << WATZ_DOOR_RECORD_SIZE_BITS);
        output->taken += (uint32_t)sizeof(head) + size;
        if (output->taken > end || (stream != 1 && stream != 2))
            break;
        if (stream != text_stream) {
            pass_on(output, text_stream, WATZ_BYTES(text, text_size));
            text_stream = stream;
            text_size = 0;
        }
        memcpy(text + text_size, record + sizeof(head), size);
        text_size += size;
    }
    pass_on(output, text_stream, WATZ_BYTES(text, text_size));
}

static void wait_a_period(struct watz_output *output)
{
    struct timespec until;

    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += PERIOD_NS;
    until.tv_sec += until.tv_nsec / NANOSECONDS;
    until.tv_nsec %= NANOSECONDS;
    pthread_cond_timedwait(&output->wake, &output->lock, &until);
}

/* It sleeps for as long as the app waits, so an idle app costs no wake-ups. */
static void *watch(void *context)
{
    struct watz_output *output = context;

    pthread_mutex_lock(&output->lock);
    while (!output->is_closing) {
        if (output->app_runs) {
            drain(output);
        } else {
            for (output->thread_sleeps = true; output->thread_sleeps;)
                pthread_cond_wait(&output->wake, &output->lock);
        }
        if (!output->is_closing)
            wait_a_period(output);
    }
    pthread_mutex_unlock(&output->lock);
    return NULL;
}

bool watz_output_open(struct watz_output *output, struct watz_door_output *shared,
                      const struct watz_door_settings *settings)
{
    pthread_condattr_t monotonic;

    *output = (struct watz_output){.settings = settings, .shared = shared};
    pthread_mutex_init(&output->lock, NULL);
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&output->wake, &monotonic);
    pthread_condattr_destroy(&monotonic);

    const int error = pthread_create(&output->thread, NULL, watch, output);
    errno = error;
    return error == 0;
}

void watz_output_before_run(struct watz_output *output)
{
    pthread_mutex_lock(&output->lock);
    output->app_runs = true;
    if (output->thread_sleeps)
        pthread_cond_signal(&output->wake);
    output->thread_sleeps = false;
    pthread_mutex_unlock(&output->lock);
}

void watz_output_after_run(struct watz_output *output)
{
    pthread_mutex_lock(&output->lock);
    output->app_runs = false;
    drain(output);
    output->shared->size = output->taken = 0;
    pthread_mutex_unlock(&output->lock);
}

void watz_output_close(struct watz_output *output)
{
    pthread_mutex_lock(&output->lock);
    output->is_closing = true;
    output->thread_sleeps = false;
    pthread_cond_signal(&output->wake);
    pthread_mutex_unlock(&output->lock);
    pthread_join(output->thread, NULL);
    pthread_cond_destroy(&output->wake);
    pthread_mutex_destroy(&output->lock);
}
