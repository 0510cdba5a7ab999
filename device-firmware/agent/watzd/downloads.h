/* Pulls bundles from the verifier, a few chunks at a time. Chunks may come in any order. */
#ifndef WATZD_DOWNLOADS_H
#define WATZD_DOWNLOADS_H

#include "agent/run.h"
#include "agent/watzd/broker.h"
#include "agent/watzd/part_file.h"
#include "wire/desired.h"

struct download_wish {
    const struct watz_desired_app *app;
    const uint8_t *base; /* the hash of a bundle that a delta could refer to; or NULL */
};

struct download {
    bool active;
    bool is_open; /* otherwise it is opened at `retry_at` */
    struct part_file file;
    bool has_base;
    uint8_t base[WATZ_DIGEST_SIZE];
    size_t next;    /* each chunk before this one has been received or asked for */
    size_t awaited; /* asked for, and not received */
    uint64_t patience_ms;
    uint64_t retry_at;
    struct outcome problem; /* of the last try */
};

/* Starts as all zeroes. */
struct downloads {
    struct download slots[WATZ_APPS_MAX];
    bool has_news;
};

/* Makes these the bundles to fetch; those already under way go on. */
void downloads_want(struct downloads *downloads, const struct download_wish *wishes, size_t count);

/* Does what is due, and returns the time by which to call it again. */
uint64_t downloads_tick(struct downloads *downloads, struct broker *broker, uint64_t now);

void downloads_receive(struct downloads *downloads, struct watz_bytes message, uint64_t now);

/* Whether a bundle has reached the store since the last call. */
bool downloads_take_news(struct downloads *downloads);

/* For a new connection: what was asked for on the last one will not come. */
void downloads_rewind(struct downloads *downloads);

/* Why the last try at this bundle failed; or NULL. */
const struct outcome *downloads_problem(struct downloads *downloads,
                                        const uint8_t hash[WATZ_DIGEST_SIZE]);

#endif
