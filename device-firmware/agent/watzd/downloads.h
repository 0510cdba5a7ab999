/* Pulls bundles from the verifier, a few chunks at a time. Chunks may come in any order. */
#ifndef WATZD_DOWNLOADS_H
#define WATZD_DOWNLOADS_H

#include "agent/watzd/broker.h"
#include "wire/bundle.h"
#include "wire/desired.h"
#include "wire/mqtt.h"

struct download {
    bool active;
    uint8_t hash[WATZ_DIGEST_SIZE];
    uint64_t size;
    bool received[WATZ_BUNDLE_MAX / WATZ_CHUNK_SIZE];
    size_t received_count;
    size_t next;    /* each chunk before this one has been received or asked for */
    size_t awaited; /* asked for, and not received */
    uint64_t patience_ms;
    uint64_t retry_at;
    bool resting; /* after a failure, until `retry_at` */
    char problem[96];
};

/* Starts as all zeroes. */
struct downloads {
    struct download slots[WATZ_APPS_MAX];
};

/* Makes these the bundles to fetch; those already under way go on. */
void downloads_want(struct downloads *downloads, const struct watz_desired_app *const *apps,
                    size_t count);

/* Asks for what is due, and returns the time by which to call it again. */
uint64_t downloads_tick(struct downloads *downloads, struct broker *broker, uint64_t now);

/* True if that brought a bundle to an end, in the store or in failure. */
bool downloads_receive(struct downloads *downloads, struct watz_bytes message, uint64_t now);

/* For a new connection: what was asked for on the last one will not come. */
void downloads_rewind(struct downloads *downloads);

/* Why the last try at this bundle failed; or an empty string. */
const char *downloads_problem(struct downloads *downloads, const uint8_t hash[WATZ_DIGEST_SIZE]);

#endif
