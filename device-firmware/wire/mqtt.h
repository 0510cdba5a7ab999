/* The payloads of the MQTT topics, from the board's side. Readers give views into `message`. */
#ifndef WATZ_WIRE_MQTT_H
#define WATZ_WIRE_MQTT_H

#include "wire/crypto.h"

#define WATZ_CHUNK_SIZE 262144U
#define WATZ_LOG_TEXT_MAX 16384U
#define WATZ_RUN_ID_SIZE 8U
#define WATZ_DETAIL_MAX 256U

#define WATZ_BATCH_COUNT_MAX 64U
#define WATZ_BATCH_BYTES_MAX 30000U

/* Room for the longest message of each kind. */
#define WATZ_STATE_MESSAGE_MAX 8192U
#define WATZ_BATCH_MESSAGE_MAX (WATZ_BATCH_BYTES_MAX + 256U)
#define WATZ_FETCH_MESSAGE_MAX 64U
#define WATZ_LOG_MESSAGE_MAX (WATZ_LOG_TEXT_MAX + 128U)

enum watz_phase {
    WATZ_PHASE_FETCHING,
    WATZ_PHASE_RUNNING,
    WATZ_PHASE_EXITED,
    WATZ_PHASE_FAILED,
};

struct watz_app_state {
    struct watz_bytes name;
    const uint8_t *release;
    uint64_t launch_sequence;
    enum watz_phase phase;
    watz_code code;
    uint32_t exit_status;
    struct watz_bytes detail; /* UTF-8 */
};

struct watz_chunk {
    const uint8_t *bundle_hash;
    uint64_t offset;
    struct watz_bytes data;
};

struct watz_log {
    struct watz_bytes name;
    const uint8_t *run;
    uint64_t offset;
    uint32_t stream;
    struct watz_bytes text;
};

const char *watz_phase_name(enum watz_phase phase);

watz_code watz_mqtt_write_state(uint64_t desired_sequence, const struct watz_app_state *apps,
                                size_t count, uint8_t out[WATZ_STATE_MESSAGE_MAX], size_t *size);

watz_code watz_mqtt_write_fetch(const uint8_t bundle_hash[WATZ_DIGEST_SIZE], uint64_t offset,
                                uint8_t out[WATZ_FETCH_MESSAGE_MAX], size_t *size);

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
