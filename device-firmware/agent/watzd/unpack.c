#include "agent/watzd/unpack.h"

#include "agent/watzd/store.h"
#include "agent/watzd/timing.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

/* Gives as much as could be read, which the caller frees. */
static uint8_t *read_prefix(const struct watz_chunk *chunk, size_t *size)
{
    const uint64_t start = chunk->offset - lesser(chunk->offset, WATZ_DELTA_REACH);
    const size_t most = (size_t)(chunk->offset - start) + WATZ_CHUNK_SIZE + WATZ_DELTA_REACH;
    const int fd = open(store_bundle_path(chunk->base).text, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return NULL;

    uint8_t *prefix = malloc(most);
    const ssize_t got = prefix ? pread(fd, prefix, most, (off_t)start) : 0;
    close(fd);
    *size = got > 0 ? (size_t)got : 0;
    return prefix;
}

bool unpack_chunk(const struct watz_chunk *chunk, uint8_t *out, size_t size)
{
    size_t prefix_size = 0;
    uint8_t *prefix = chunk->base ? read_prefix(chunk, &prefix_size) : NULL;
    ZSTD_DCtx *context = ZSTD_createDCtx();
    const bool done =
        context && !ZSTD_isError(ZSTD_DCtx_refPrefix(context, prefix, prefix_size)) &&
        ZSTD_decompressDCtx(context, out, size, chunk->packed.data, chunk->packed.size) == size;

    ZSTD_freeDCtx(context);
    free(prefix);
    return done;
}
