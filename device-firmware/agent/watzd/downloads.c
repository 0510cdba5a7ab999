#include "agent/watzd/downloads.h"

#include "agent/files.h"
#include "agent/watzd/store.h"
#include "agent/watzd/timing.h"
#include "agent/watzd/unpack.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define WINDOW 4U
#define FIRST_PATIENCE_MS (2 * SECOND_MS)
#define PATIENCE_MAX_MS (2 * MINUTE_MS)

static size_t chunk_count(const struct download *download)
{
    return (size_t)((download->size + WATZ_CHUNK_SIZE - 1) / WATZ_CHUNK_SIZE);
}

static struct download *find(struct downloads *downloads, const uint8_t *hash)
{
    for (size_t i = 0; i < WATZ_APPS_MAX; i++)
        if (downloads->slots[i].active &&
            memcmp(downloads->slots[i].hash, hash, WATZ_DIGEST_SIZE) == 0)
            return &downloads->slots[i];
    return NULL;
}

void downloads_want(struct downloads *downloads, const struct watz_desired_app *const *apps,
                    size_t count)
{
    bool wanted[WATZ_APPS_MAX] = {false};
    struct download *slot;

    for (size_t i = 0; i < count; i++)
        if ((slot = find(downloads, apps[i]->bundle_hash)) && slot->size == apps[i]->bundle_size)
            wanted[slot - downloads->slots] = true;
    for (size_t i = 0; i < WATZ_APPS_MAX; i++)
        downloads->slots[i].active = wanted[i];

    slot = downloads->slots;
    for (size_t i = 0; i < count; i++) {
        if (find(downloads, apps[i]->bundle_hash))
            continue;
        while (slot->active)
            slot++;
        *slot = (struct download){
            .active = true, .size = apps[i]->bundle_size, .patience_ms = FIRST_PATIENCE_MS};
        memcpy(slot->hash, apps[i]->bundle_hash, WATZ_DIGEST_SIZE);
    }
}

static void ask_afresh(struct download *download)
{
    download->next = download->awaited = 0;
    download->resting = false;
}

/* It never shrinks on progress, or a slow link would be asked for every chunk again and again. */
static void grow_patience(struct download *download)
{
    download->patience_ms = lesser(2 * download->patience_ms, PATIENCE_MAX_MS);
}

static void ask(struct download *download, struct broker *broker, uint64_t now)
{
    uint8_t message[WATZ_FETCH_MESSAGE_MAX];
    size_t size;

    for (; download->awaited < WINDOW && download->next < chunk_count(download); download->next++) {
        if (download->received[download->next])
            continue;
        if (watz_mqtt_write_fetch(&(struct watz_fetch){download->hash,
                                                       (uint64_t)download->next * WATZ_CHUNK_SIZE,
                                                       NULL},
                                  message, &size) == WATZ_OK)
            broker_publish(broker, "fetch", WATZ_BYTES(message, size), NULL);
        download->awaited++;
        download->retry_at = now + download->patience_ms;
    }
}

uint64_t downloads_tick(struct downloads *downloads, struct broker *broker, uint64_t now)
{
    uint64_t wake_at = NEVER;

    for (size_t i = 0; i < WATZ_APPS_MAX && broker->phase == BROKER_ONLINE; i++) {
        struct download *download = &downloads->slots[i];

        if (!download->active)
            continue;
        if ((download->awaited > 0 || download->resting) && now >= download->retry_at) {
            grow_patience(download);
            ask_afresh(download);
        }
        if (!download->resting)
            ask(download, broker, now);
        wake_at = lesser(wake_at, download->retry_at);
    }
    return wake_at;
}

static void give_up_for_now(struct download *download, const char *reason, uint64_t now)
{
    snprintf(download->problem, sizeof(download->problem), "cannot fetch the bundle: %s", reason);
    warnx("%s: %s", store_bundle_path(download->hash).text, download->problem);
    unlink(store_download_path(download->hash).text);
    memset(download->received, 0, sizeof(download->received));
    download->received_count = 0;
    download->resting = true;
    download->retry_at = now + download->patience_ms;
}

static bool write_chunk(const struct download *download, const struct watz_chunk *chunk)
{
    bool is_first = download->received_count == 0;
    bool is_last = download->received_count + 1 == chunk_count(download);
    int fd = open(store_download_path(download->hash).text,
                  O_WRONLY | O_CREAT | O_CLOEXEC | (is_first ? O_TRUNC : 0), 0600);

    if (fd < 0)
        return false;

    bool done = lseek(fd, (off_t)chunk->offset, SEEK_SET) >= 0 && write_all(fd, chunk->packed) &&
                (!is_last || fsync(fd) == 0);
    int error = errno;
    close(fd);
    errno = error;
    return done;
}

static void finish(struct download *download, uint64_t now)
{
    struct path draft = store_download_path(download->hash);

    if (!store_file_matches(draft.text, download->hash))
        give_up_for_now(download, "what arrived has another hash", now);
    else if (!file_commit(draft.text, store_bundle_path(download->hash).text))
        give_up_for_now(download, strerror(errno), now);
    else
        download->active = false;
}

bool downloads_receive(struct downloads *downloads, struct watz_bytes message, uint64_t now)
{
    struct download *download;
    struct watz_chunk chunk;
    static uint8_t piece[WATZ_CHUNK_SIZE];

    if (watz_mqtt_read_chunk(message, &chunk) != WATZ_OK ||
        !(download = find(downloads, chunk.bundle_hash)) || download->resting ||
        chunk.offset >= download->size ||
        !unpack_chunk(&chunk, piece, lesser(download->size - chunk.offset, WATZ_CHUNK_SIZE)))
        return false;
    chunk.packed = WATZ_BYTES(piece, lesser(download->size - chunk.offset, WATZ_CHUNK_SIZE));

    size_t index = (size_t)(chunk.offset / WATZ_CHUNK_SIZE);
    if (download->received[index])
        return false;
    if (!write_chunk(download, &chunk)) {
        give_up_for_now(download, strerror(errno), now);
        return true;
    }
    download->received[index] = true;
    download->retry_at = now + download->patience_ms;
    if (index < download->next)
        download->awaited--;
    if (++download->received_count < chunk_count(download))
        return false;
    finish(download, now);
    return true;
}

void downloads_rewind(struct downloads *downloads)
{
    for (size_t i = 0; i < WATZ_APPS_MAX; i++)
        ask_afresh(&downloads->slots[i]);
}

const char *downloads_problem(struct downloads *downloads, const uint8_t hash[WATZ_DIGEST_SIZE])
{
    const struct download *download = find(downloads, hash);

    return download ? download->problem : "";
}
