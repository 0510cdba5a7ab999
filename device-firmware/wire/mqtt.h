/* The payloads of the MQTT topics, from the board's side. Readers give views into `message`. */
#ifndef WATZ_WIRE_MQTT_H
#define WATZ_WIRE_MQTT_H

#include "wire/crypto.h"

#define WATZ_CHUNK_SIZE 262144U
/* A delta refers to its base from this far before the chunk to this far after it. */
#define WATZ_DELTA_REACH (2U << 20)
#define WATZ_PACKED_CHUNK_MAX (WATZ_CHUNK_SIZE + 1024U)
#define WATZ_LOG_TEXT_MAX 16384U
#define WATZ_RUN_ID_SIZE 8U
#define WATZ_DETAIL_MAX 256U
#define WATZ_LAST_OUTPUT_MAX 1024U

#define WATZ_BATCH_COUNT_MAX 64U
#define WATZ_BATCH_BYTES_MAX 30000U

/* Room for the longest message of each kind. */
#define WATZ_STATE_MESSAGE_MAX 24576U
#define WATZ_BATCH_MESSAGE_MAX (WATZ_BATCH_BYTES_MAX + 256U)
#define WATZ_FETCH_MESSAGE_MAX 96U
#define WATZ_LOG_MESSAGE_MAX (WATZ_LOG_TEXT_MAX + 128U)

enum watz_phase {
    WATZ_PHASE_FETCHING,
    WATZ_PHASE_TRIAL,
    WATZ_PHASE_RUNNING,
    WATZ_PHASE_EXITED,
    WATZ_PHASE_STOPPED,
    WATZ_PHASE_FAILED,
    WATZ_PHASE_ROLLED_BACK,
};

struct watz_app_state {
    struct watz_bytes name;
    const uint8_t *release;
    uint64_t launch_sequence;
    enum watz_phase phase;
    watz_code code;
    uint32_t exit_status;
    struct watz_bytes detail; /* UTF-8 */
    uint64_t actual_sequence;
    const uint8_t *actual_release; /* or NULL */
    struct watz_bytes output;
};

struct watz_state {
    uint64_t desired_sequence;
    const struct watz_app_state *apps;
    size_t count;
    struct watz_bytes target;
    uint64_t secure_memory;
    uint64_t free_disk;
};

struct watz_fetch {
    const uint8_t *bundle_hash;
    uint64_t offset;
    const uint8_t *base; /* the hash of a bundle that the board has; or NULL */
};

struct watz_chunk {
    const uint8_t *bundle_hash;
    uint64_t offset;
    const uint8_t *base;      /* NULL unless it is a delta */
    struct watz_bytes packed; /* one Zstandard frame */
};

struct watz_log {
    struct watz_bytes name;
    const uint8_t *run;
    uint64_t offset;
    uint32_t stream;
    struct watz_bytes text;
};

const char *watz_phase_name(enum watz_phase phase);

watz_code watz_mqtt_write_state(const struct watz_state *state, uint8_t out[WATZ_STATE_MESSAGE_MAX],
                                size_t *size);

watz_code watz_mqtt_write_fetch(const struct watz_fetch *fetch, uint8_t out[WATZ_FETCH_MESSAGE_MAX],
                                size_t *size);

watz_code watz_mqtt_write_log(const struct watz_log *log, uint8_t out[WATZ_LOG_MESSAGE_MAX],
                              size_t *size);

watz_code watz_mqtt_write_batch(const struct watz_bytes *publications, size_t count,
                                uint8_t out[WATZ_BATCH_MESSAGE_MAX], size_t *size);

/* Whether it answers that batch. If not `taken`, the verifier wants the batch again later. */
bool watz_mqtt_is_receipt(struct watz_bytes message, struct watz_bytes batch, bool *taken);

/* Gives two signed documents, neither of which is checked here. */
watz_code watz_mqtt_read_desired(struct watz_bytes message, struct watz_bytes *key_list,
                                 struct watz_bytes *desired_state);

watz_code watz_mqtt_read_chunk(struct watz_bytes message, struct watz_chunk *chunk);

#endif
