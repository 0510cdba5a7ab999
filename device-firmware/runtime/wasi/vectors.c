#include "runtime/wasi/vectors.h"

#include "runtime/linear_memory.h"

#include <string.h>

#define VECTOR_SIZE 8U
#define VECTORS_MAX 1024U

static uint8_t *buffer_of(const uint8_t *vector, size_t *size)
{
    *size = watz_load32(vector + sizeof(uint32_t));
    return watz_app_bytes(watz_load32(vector), *size);
}

wasi_errno watz_vectors_open(uint32_t list_at, uint32_t count, struct watz_vectors *vectors)
{
    const uint8_t *list = watz_app_bytes(list_at, (uint64_t)count * VECTOR_SIZE);
    size_t total = 0;

    if (count > VECTORS_MAX)
        return WASI_EINVAL;
    if (!list)
        return WASI_EFAULT;
    for (size_t i = 0, size; i < count; i++, total += size)
        if (!buffer_of(list + i * VECTOR_SIZE, &size))
            return WASI_EFAULT;
    if (total > INT32_MAX)
        return WASI_EINVAL;
    *vectors = (struct watz_vectors){.next = list, .count = count, .size = total};
    return WASI_SUCCESS;
}

size_t watz_vectors_take(struct watz_vectors *vectors, size_t most, uint8_t **piece)
{
    for (; vectors->buffer_size == 0 && vectors->count > 0; vectors->count--) {
        /* Checked again, as a read may have landed on the list itself. */
        if (!(vectors->buffer = buffer_of(vectors->next, &vectors->buffer_size)))
            vectors->buffer_size = 0;
        vectors->next += VECTOR_SIZE;
    }

    size_t size = vectors->buffer_size < vectors->size ? vectors->buffer_size : vectors->size;
    if (size == 0)
        return vectors->size = 0;
    if (size > most)
        size = most;
    *piece = vectors->buffer;
    vectors->buffer += size;
    vectors->buffer_size -= size;
    vectors->size -= size;
    return size;
}

size_t watz_vectors_gather(struct watz_vectors *from, uint8_t *out, size_t capacity)
{
    size_t done = 0;
    uint8_t *piece;

    for (size_t size; (size = watz_vectors_take(from, capacity - done, &piece)) != 0; done += size)
        memcpy(out + done, piece, size);
    return done;
}

size_t watz_vectors_scatter(struct watz_vectors *into, const uint8_t *data, size_t size)
{
    size_t done = 0;
    uint8_t *piece;

    for (size_t step; (step = watz_vectors_take(into, size - done, &piece)) != 0; done += step)
        memcpy(piece, data + done, step);
    return done;
}
