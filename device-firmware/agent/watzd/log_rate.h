/* Holds an app's output to a rate, after a first burst. It has no I/O. */
#ifndef WATZD_LOG_RATE_H
#define WATZD_LOG_RATE_H

#include <stddef.h>
#include <stdint.h>

/* An app may write this many seconds' worth at once. */
#define LOG_BURST_SECONDS 16U

/* Set `bytes_a_second`, and zero the rest. */
struct log_rate {
    uint32_t bytes_a_second;
    uint64_t owed; /* in thousandths of a byte */
    uint64_t at_ms;
};

/* How many of `size` bytes may pass now. */
size_t log_rate_allow(struct log_rate *rate, size_t size, uint64_t now_ms);

#endif
