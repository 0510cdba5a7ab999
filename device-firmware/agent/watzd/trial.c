#include "agent/watzd/trial.h"

#include "agent/files.h"
#include "agent/watzd/store.h"
#include "wire/reader.h"
#include "wire/writer.h"

#include <errno.h>

#define UNFINISHED_MAX 3U
#define RECORD_ITEMS 9U
#define RECORD_MAX (WATZ_DETAIL_MAX + WATZ_LAST_OUTPUT_MAX + 128U)

bool trial_is_of(const struct trial *trial, const struct plan_app *launch)
{
    return memcmp(trial->launch_hash, launch->launch_hash, WATZ_DIGEST_SIZE) == 0 &&
           memcmp(trial->bundle_hash, launch->desired.bundle_hash, WATZ_DIGEST_SIZE) == 0;
}

static void read_record(struct trial *trial, struct watz_bytes record)
{
    struct watz_reader reader = watz_reader(record);

    watz_read_versioned(&reader, RECORD_ITEMS);

    const uint8_t *launch_hash = watz_read_fixed(&reader, WATZ_DIGEST_SIZE);
    const uint8_t *bundle_hash = watz_read_fixed(&reader, WATZ_DIGEST_SIZE);
    const uint64_t unfinished = watz_read_uint(&reader);
    const bool has_failed = watz_read_bool(&reader);
    const uint64_t code = watz_read_uint(&reader);
    const uint64_t exit_status = watz_read_uint(&reader);
    const struct watz_bytes cause = watz_read_text(&reader, 0, WATZ_DETAIL_MAX);
    const struct watz_bytes output = watz_read_bytes(&reader, 0, WATZ_LAST_OUTPUT_MAX);

    if (watz_read_end(&reader) != WATZ_OK ||
        memcmp(launch_hash, trial->launch_hash, WATZ_DIGEST_SIZE) != 0 ||
        memcmp(bundle_hash, trial->bundle_hash, WATZ_DIGEST_SIZE) != 0)
        return;
    trial->unfinished = unfinished;
    trial->has_failed = has_failed;
    if (!has_failed)
        return;
    trial->ending.outcome = outcome_of((watz_code)code, cause);
    trial->ending.outcome.exit_status = (uint32_t)exit_status;
    ending_add_output(&trial->ending, output);
}

void trial_load(struct trial *trial, const char *app, const struct plan_app *launch)
{
    struct watz_bytes record;

    *trial = (struct trial){0};
    memcpy(trial->launch_hash, launch->launch_hash, WATZ_DIGEST_SIZE);
    memcpy(trial->bundle_hash, launch->desired.bundle_hash, WATZ_DIGEST_SIZE);
    if (file_read(store_trial_path(app).text, RECORD_MAX, &record))
        read_record(trial, record);
    file_free(record);

    if (!trial->has_failed && trial->unfinished >= UNFINISHED_MAX) {
        trial->has_failed = true;
        trial->ending.outcome = outcome_of(
            WATZ_CONFIRM_TIMEOUT, watz_text("the board went down during each of three trials"));
    }
    trial->stage = trial->has_failed ? TRIAL_FAILED : TRIAL_WAITING;
}

bool trial_save(const struct trial *trial, const char *app)
{
    const struct ending *ending = &trial->ending;
    uint8_t buffer[RECORD_MAX];
    struct watz_writer writer = watz_writer(buffer, sizeof(buffer));
    size_t size;

    watz_write_versioned(&writer, RECORD_ITEMS);
    watz_write_bytes(&writer, WATZ_BYTES(trial->launch_hash, WATZ_DIGEST_SIZE));
    watz_write_bytes(&writer, WATZ_BYTES(trial->bundle_hash, WATZ_DIGEST_SIZE));
    watz_write_uint(&writer, trial->unfinished);
    watz_write_bool(&writer, trial->has_failed);
    watz_write_uint(&writer, ending->outcome.code);
    watz_write_uint(&writer, ending->outcome.exit_status);
    watz_write_text(&writer, watz_text(ending->outcome.cause));
    watz_write_bytes(&writer, WATZ_BYTES(ending->output, ending->output_size));
    errno = EOVERFLOW;
    return watz_write_end(&writer, &size) == WATZ_OK &&
           file_write(store_trial_path(app).text, WATZ_BYTES(buffer, size));
}
