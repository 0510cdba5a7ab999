#include "agent/watzd/downloads.h"

#include "agent/watzd/store.h"
#include "agent/watzd/timing.h"
#include "agent/watzd/unpack.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>

#define WINDOW 4U
#define FIRST_PATIENCE_MS (2 * SECOND_MS)
#define PATIENCE_MAX_MS (2 * MINUTE_MS)

static struct download *find(struct downloads *downloads, const uint8_t *hash)
{
    for (size_t i = 0; i < WATZ_APPS_MAX; i++)
        if (downloads->slots[i].active &&
            memcmp(downloads->slots[i].file.hash, hash, WATZ_DIGEST_SIZE) == 0)
            return &downloads->slots[i];
    return NULL;
}

void downloads_want(struct downloads *downloads, const struct download_wish *wishes, size_t count)
{
    bool wanted[WATZ_APPS_MAX] = {false};
    struct download *slot;

    for (const struct download_wish *wish = wishes; wish < wishes + count; wish++)
        if ((slot = find(downloads, wish->app->bundle_hash)) &&
            slot->file.size == wish->app->bundle_size)
            wanted[slot - downloads->slots] = true;
    for (size_t i = 0; i < WATZ_APPS_MAX; i++)
        downloads->slots[i].active = wanted[i];

    slot = downloads->slots;
    for (const struct download_wish *wish = wishes; wish < wishes + count; wish++) {
        if (find(downloads, wish->app->bundle_hash))
            continue;
        while (slot->active)
            slot++;
        *slot = (struct download){
            .active = true,
            .file.size = wish->app->bundle_size,
            .has_base = wish->base && store_has_bundle(wish->base),
            .patience_ms = FIRST_PATIENCE_MS,
        };
        memcpy(slot->file.hash, wish->app->bundle_hash, WATZ_DIGEST_SIZE);
        if (slot->has_base)
            memcpy(slot->base, wish->base, WATZ_DIGEST_SIZE);
    }
}

static void ask_afresh(struct download *download)
{
    download->next = download->awaited = 0;
}

/* It never shrinks on progress, or a slow link would be asked for every chunk again and again. */
static void grow_patience(struct download *download)
{
    download->patience_ms = lesser(2 * download->patience_ms, PATIENCE_MAX_MS);
}

/* Takes the reason from errno. The chunks that are on the disk stay there. */
static void pause_download(struct download *download, uint64_t now)
{
    const bool is_false = errno == EBADMSG;
    const struct outcome problem =
        is_false ? outcome_of(WATZ_CODE_ALTERED, watz_text("what arrived has another hash"))
                 : outcome_of_error("store", "the bundle");

    if (problem.code != download->problem.code)
        warnx("%s: %s", store_bundle_path(download->file.hash).text, problem.cause);
    download->problem = problem;
    download->is_open = false;
    download->retry_at = now + (is_false ? download->patience_ms : DISK_RETRY_MS);
    if (is_false)
        grow_patience(download);
}

static void finish_if_whole(struct downloads *downloads, struct download *download, uint64_t now)
{
    if (download->file.missing > 0)
        return;
    if (part_file_finish(&download->file)) {
        download->active = false;
        downloads->has_news = true;
    } else {
        pause_download(download, now);
    }
}

static void open_download(struct downloads *downloads, struct download *download, uint64_t now)
{
    if (!(download->is_open = part_file_open(&download->file))) {
        pause_download(download, now);
        return;
    }
    if (download->problem.code != WATZ_CODE_ALTERED)
        download->problem = (struct outcome){0};
    ask_afresh(download);
    finish_if_whole(downloads, download, now);
}

static void ask(struct download *download, struct broker *broker, uint64_t now)
{
    const size_t chunks = part_file_chunks(&download->file);
    struct watz_fetch fetch = {download->file.hash, 0, download->has_base ? download->base : NULL};
    uint8_t message[WATZ_FETCH_MESSAGE_MAX];
    size_t size;

    if (download->awaited > 0 && now >= download->retry_at) {
        grow_patience(download);
        ask_afresh(download);
    }
    for (; download->awaited < WINDOW && download->next < chunks; download->next++) {
        if (download->file.has[download->next])
            continue;
        fetch.offset = (uint64_t)download->next * WATZ_CHUNK_SIZE;
        if (watz_mqtt_write_fetch(&fetch, message, &size) == WATZ_OK)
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

        if (download->active && !download->is_open && now >= download->retry_at)
            open_download(downloads, download, now);
        if (!download->active)
            continue;
        if (download->is_open)
            ask(download, broker, now);
        wake_at = lesser(wake_at, download->retry_at);
    }
    return downloads->has_news ? now : wake_at;
}

static void take_chunk(struct downloads *downloads, struct download *download,
                       const struct watz_chunk *chunk, uint8_t *piece, uint64_t now)
{
    const size_t index = (size_t)(chunk->offset / WATZ_CHUNK_SIZE);

    if (!unpack_chunk(chunk, piece, part_file_chunk_size(&download->file, index))) {
        if (chunk->base) {
            warnx("a delta does not fit %s; asking for plain chunks",
                  store_bundle_path(chunk->base).text);
            download->has_base = false;
            ask_afresh(download);
        }
    } else if (!part_file_add(&download->file, index, piece)) {
        pause_download(download, now);
    } else {
        download->retry_at = now + download->patience_ms;
        if (index < download->next)
            download->awaited--;
        finish_if_whole(downloads, download, now);
    }
}

void downloads_receive(struct downloads *downloads, struct watz_bytes message, uint64_t now)
{
    struct download *download;
    struct watz_chunk chunk;

    if (watz_mqtt_read_chunk(message, &chunk) != WATZ_OK ||
        !(download = find(downloads, chunk.bundle_hash)) || !download->is_open ||
        chunk.offset >= download->file.size || download->file.has[chunk.offset / WATZ_CHUNK_SIZE] ||
        (chunk.base &&
         (!download->has_base || memcmp(chunk.base, download->base, WATZ_DIGEST_SIZE) != 0)))
        return;

    uint8_t *piece = malloc(WATZ_CHUNK_SIZE);
    if (piece)
        take_chunk(downloads, download, &chunk, piece, now);
    free(piece);
}

bool downloads_take_news(struct downloads *downloads)
{
    const bool has_news = downloads->has_news;

    downloads->has_news = false;
    return has_news;
}

void downloads_rewind(struct downloads *downloads)
{
    for (size_t i = 0; i < WATZ_APPS_MAX; i++)
        ask_afresh(&downloads->slots[i]);
}

const struct outcome *downloads_problem(struct downloads *downloads,
                                        const uint8_t hash[WATZ_DIGEST_SIZE])
{
    const struct download *download = find(downloads, hash);

    return download && download->problem.code != WATZ_OK ? &download->problem : NULL;
}
