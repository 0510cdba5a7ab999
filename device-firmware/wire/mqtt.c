#include "wire/mqtt.h"

#include "wire/identity.h"
#include "wire/reader.h"
#include "wire/writer.h"

const char *watz_phase_name(enum watz_phase phase)
{
    static const char *const names[] = {
        [WATZ_PHASE_FETCHING] = "fetching",       [WATZ_PHASE_TRIAL] = "trial",
        [WATZ_PHASE_RUNNING] = "running",         [WATZ_PHASE_EXITED] = "exited",
        [WATZ_PHASE_STOPPED] = "stopped",         [WATZ_PHASE_FAILED] = "failed",
        [WATZ_PHASE_ROLLED_BACK] = "rolled_back",
    };

    return names[phase];
}

static void write_optional_digest(struct watz_writer *writer, const uint8_t *digest)
{
    watz_write_bytes(writer, digest ? WATZ_BYTES(digest, WATZ_DIGEST_SIZE) : watz_text(""));
}

watz_code watz_mqtt_write_state(const struct watz_state *state, uint8_t out[WATZ_STATE_MESSAGE_MAX],
                                size_t *size)
{
    struct watz_writer writer = watz_writer(out, WATZ_STATE_MESSAGE_MAX);

    watz_write_versioned(&writer, 6);
    watz_write_uint(&writer, state->desired_sequence);
    watz_write_array(&writer, state->count);
    for (size_t i = 0; i < state->count; i++) {
        const struct watz_app_state *app = &state->apps[i];

        if (!watz_is_name(app->name) || app->detail.size > WATZ_DETAIL_MAX ||
            app->output.size > WATZ_LAST_OUTPUT_MAX)
            return WATZ_BAD_ARGUMENT;
        watz_write_array(&writer, 10);
        watz_write_text(&writer, app->name);
        watz_write_bytes(&writer, WATZ_BYTES(app->release, WATZ_DIGEST_SIZE));
        watz_write_uint(&writer, app->launch_sequence);
        watz_write_text(&writer, watz_text(watz_phase_name(app->phase)));
        watz_write_uint(&writer, app->code);
        watz_write_uint(&writer, app->exit_status);
        watz_write_text(&writer, app->detail);
        watz_write_uint(&writer, app->actual_sequence);
        write_optional_digest(&writer, app->actual_release);
        watz_write_bytes(&writer, app->output);
    }
    watz_write_text(&writer, state->target);
    watz_write_uint(&writer, state->secure_memory);
    watz_write_uint(&writer, state->free_disk);
    return watz_write_end(&writer, size);
}

watz_code watz_mqtt_write_fetch(const struct watz_fetch *fetch, uint8_t out[WATZ_FETCH_MESSAGE_MAX],
                                size_t *size)
{
    struct watz_writer writer = watz_writer(out, WATZ_FETCH_MESSAGE_MAX);

    if (fetch->offset % WATZ_CHUNK_SIZE != 0)
        return WATZ_BAD_ARGUMENT;
    watz_write_versioned(&writer, 4);
    watz_write_bytes(&writer, WATZ_BYTES(fetch->bundle_hash, WATZ_DIGEST_SIZE));
    watz_write_uint(&writer, fetch->offset);
    write_optional_digest(&writer, fetch->base);
    return watz_write_end(&writer, size);
}

watz_code watz_mqtt_write_log(const struct watz_log *log, uint8_t out[WATZ_LOG_MESSAGE_MAX],
                              size_t *size)
{
    struct watz_writer writer = watz_writer(out, WATZ_LOG_MESSAGE_MAX);

    if (!watz_is_name(log->name) || (log->stream != 1 && log->stream != 2) || log->text.size == 0 ||
        log->text.size > WATZ_LOG_TEXT_MAX)
        return WATZ_BAD_ARGUMENT;
    watz_write_versioned(&writer, 6);
    watz_write_text(&writer, log->name);
    watz_write_bytes(&writer, WATZ_BYTES(log->run, WATZ_RUN_ID_SIZE));
    watz_write_uint(&writer, log->offset);
    watz_write_uint(&writer, log->stream);
    watz_write_bytes(&writer, log->text);
    return watz_write_end(&writer, size);
}

watz_code watz_mqtt_read_desired(struct watz_bytes message, struct watz_bytes *key_list,
                                 struct watz_bytes *desired_state)
{
    struct watz_reader reader = watz_reader(message);

    watz_read_versioned(&reader, 3);
    *key_list = watz_read_bytes(&reader, 0, SIZE_MAX);
    *desired_state = watz_read_bytes(&reader, 0, SIZE_MAX);
    return watz_read_end(&reader);
}

watz_code watz_mqtt_read_chunk(struct watz_bytes message, struct watz_chunk *chunk)
{
    struct watz_reader reader = watz_reader(message);

    watz_read_versioned(&reader, 5);
    chunk->bundle_hash = watz_read_fixed(&reader, WATZ_DIGEST_SIZE);
    chunk->offset = watz_read_uint(&reader);
    watz_read_require(&reader, chunk->offset % WATZ_CHUNK_SIZE == 0);
    chunk->packed = watz_read_bytes(&reader, 1, WATZ_PACKED_CHUNK_MAX);

    const struct watz_bytes base = watz_read_bytes(&reader, 0, WATZ_DIGEST_SIZE);
    watz_read_require(&reader, base.size == 0 || base.size == WATZ_DIGEST_SIZE);
    chunk->base = base.size ? base.data : NULL;
    return watz_read_end(&reader);
}

watz_code watz_mqtt_write_batch(const struct watz_bytes *publications, size_t count,
                                uint8_t out[WATZ_BATCH_MESSAGE_MAX], size_t *size)
{
    struct watz_writer writer = watz_writer(out, WATZ_BATCH_MESSAGE_MAX);

    watz_write_versioned(&writer, 2);
    watz_write_array(&writer, count);
    for (size_t i = 0; i < count; i++)
        watz_write_bytes(&writer, publications[i]);
    return watz_write_end(&writer, size);
}

bool watz_mqtt_is_receipt(struct watz_bytes message, struct watz_bytes batch, bool *taken)
{
    struct watz_reader reader = watz_reader(message);
    uint8_t digest[WATZ_DIGEST_SIZE];

    watz_read_versioned(&reader, 3);

    const uint8_t *named = watz_read_fixed(&reader, WATZ_DIGEST_SIZE);
    const uint64_t verdict = watz_read_uint(&reader);
    watz_read_require(&reader, verdict <= 1);
    *taken = verdict == 1;
    return watz_read_end(&reader) == WATZ_OK && watz_sha256(&batch, 1, digest) == WATZ_OK &&
           memcmp(named, digest, sizeof(digest)) == 0;
}
