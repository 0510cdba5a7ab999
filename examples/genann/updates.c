#include "updates.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SECRET "default"
/* The version, and then the model as it came. */
#define KEPT "/model"
#define UNFINISHED "/model.new"

static void refuse(struct updates *updates, uint32_t version, const char *fault)
{
    fprintf(stderr, "Model %" PRIu32 " is refused: %s.", version, fault);
    if (updates->network)
        fprintf(stderr, " Model %" PRIu32 " stays in use.", updates->version);
    fputc('\n', stderr);
    updates->refused_version = version;
}

static bool adopt(struct updates *updates, uint32_t version, const char *text, size_t size)
{
    const char *fault;
    genann *network = model_read(text, size, updates->samples, &fault);

    if (!network) {
        refuse(updates, version, fault);
        return false;
    }
    genann_free(updates->network);
    updates->network = network;
    updates->version = version;
    return true;
}

static void announce(const struct updates *updates, const char *source)
{
    printf("Model %" PRIu32
           ", from the %s: %zu of %zu samples classified correctly inside the TEE\n",
           updates->version, source, model_score(updates->network, updates->samples),
           updates->samples->count);
}

/* A power cut leaves the old file or the new one. The volume stores the rename with the sync. */
static bool keep(const watz_secret_data *model)
{
    FILE *file = fopen(UNFINISHED, "wb");

    if (!file)
        return false;

    const bool is_kept = fwrite(&model->version, sizeof(model->version), 1, file) == 1 &&
                         fwrite(model->bytes, model->size, 1, file) == 1 && fflush(file) == 0 &&
                         rename(UNFINISHED, KEPT) == 0 && fsync(fileno(file)) == 0;
    return fclose(file) == 0 && is_kept;
}

void updates_restore(struct updates *updates)
{
    FILE *file = fopen(KEPT, "rb");
    struct stat status;
    uint32_t version;

    if (!file) {
        if (errno != ENOENT)
            perror("The volume's model cannot be opened");
        return;
    }

    const bool has_version =
        fstat(fileno(file), &status) == 0 && fread(&version, sizeof(version), 1, file) == 1;
    const size_t size = has_version ? (size_t)status.st_size - sizeof(version) : 0;
    char *text = has_version ? calloc(size + 1, 1) : NULL;

    if (!text || fread(text, 1, size, file) != size)
        perror("The volume's model cannot be read");
    else if (adopt(updates, version, text, size))
        announce(updates, "volume");
    free(text);
    fclose(file);
}

static watz_code fetch(struct updates *updates, uint32_t expected_version)
{
    watz_secret_data model;
    const watz_code code = watz_secret_fetch(SECRET, &model);

    if (code == WATZ_OUT_OF_MEMORY || code == WATZ_TOO_LARGE) {
        refuse(updates, expected_version, "it does not fit the app's memory");
        return WATZ_OK;
    }
    if (code != WATZ_OK)
        return code;
    if (adopt(updates, model.version, (const char *)model.bytes, model.size)) {
        if (!keep(&model))
            perror("The model could not be kept for a restart");
        announce(updates, "verifier");
    }
    watz_secret_free(&model);
    return WATZ_OK;
}

void updates_check(struct updates *updates)
{
    uint32_t version = 0;
    watz_code code = watz_secret_version(SECRET, &version);

    if (code == WATZ_OK && version != updates->version && version != updates->refused_version)
        code = fetch(updates, version);
    if (code != WATZ_OK && code != updates->trouble)
        fprintf(stderr, "No model from the verifier: %s: %s\n", watz_code_slug(code),
                watz_code_meaning(code));
    updates->trouble = code;
}
