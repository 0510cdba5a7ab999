#include "agent/watzd/part_file.h"

#include "agent/files.h"
#include "agent/watzd/store.h"
#include "agent/watzd/timing.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A download must leave room to confirm it, and for the apps that are running. */
#define HEADROOM (1U << 20)

size_t part_file_chunks(const struct part_file *file)
{
    return (size_t)((file->size + WATZ_CHUNK_SIZE - 1) / WATZ_CHUNK_SIZE);
}

size_t part_file_chunk_size(const struct part_file *file, size_t index)
{
    return (size_t)lesser(file->size - (uint64_t)index * WATZ_CHUNK_SIZE, WATZ_CHUNK_SIZE);
}

static off_t chunk_place(size_t index)
{
    return (off_t)index * WATZ_CHUNK_SIZE;
}

static off_t hash_place(const struct part_file *file, size_t index)
{
    return (off_t)(file->size + index * WATZ_DIGEST_SIZE);
}

static bool is_good(const struct part_file *file, int fd, size_t index, uint8_t *piece)
{
    const size_t size = part_file_chunk_size(file, index);
    uint8_t noted[WATZ_DIGEST_SIZE], found[WATZ_DIGEST_SIZE] = {0};

    return pread(fd, noted, sizeof(noted), hash_place(file, index)) == sizeof(noted) &&
           memcmp(noted, found, sizeof(noted)) != 0 &&
           pread(fd, piece, size, chunk_place(index)) == (ssize_t)size &&
           watz_sha256(&WATZ_BYTES(piece, size), 1, found) == WATZ_OK &&
           memcmp(noted, found, sizeof(noted)) == 0;
}

static bool find_chunks(struct part_file *file, int fd)
{
    uint8_t *piece = malloc(WATZ_CHUNK_SIZE);

    if (!piece)
        return false;
    file->missing = 0;
    for (size_t i = 0; i < part_file_chunks(file); i++)
        file->missing += !(file->has[i] = is_good(file, fd, i, piece));
    free(piece);
    return true;
}

static bool claim_space(const struct part_file *file, int fd, off_t present)
{
    const off_t needed = hash_place(file, part_file_chunks(file));

    if (present >= needed)
        return true;
    errno = store_free_space() < (uint64_t)(needed - present) + HEADROOM
                ? ENOSPC
                : posix_fallocate(fd, 0, needed);
    return errno == 0 && folder_sync(store_download_path(file->hash).text);
}

bool part_file_open(struct part_file *file)
{
    const struct path path = store_download_path(file->hash);
    const int fd = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    struct stat status;

    if (fd < 0)
        return false;
    if (fstat(fd, &status) < 0)
        return close_after(fd, false);
    /* The power went between cutting off the hashes and renaming the file. */
    if ((uint64_t)status.st_size == file->size &&
        store_file_matches(path.text, file->size, file->hash)) {
        file->missing = 0;
        return close_after(fd, true);
    }
    return close_after(fd, find_chunks(file, fd) && claim_space(file, fd, status.st_size));
}

static bool write_at(int fd, off_t place, struct watz_bytes bytes)
{
    return lseek(fd, place, SEEK_SET) >= 0 && write_all(fd, bytes);
}

bool part_file_add(struct part_file *file, size_t index, const uint8_t *piece)
{
    const struct watz_bytes bytes = {piece, part_file_chunk_size(file, index)};
    const int fd = open(store_download_path(file->hash).text, O_WRONLY | O_CLOEXEC);
    uint8_t hash[WATZ_DIGEST_SIZE];

    if (fd < 0 || !close_after(fd, watz_sha256(&bytes, 1, hash) == WATZ_OK &&
                                       write_at(fd, chunk_place(index), bytes) &&
                                       write_at(fd, hash_place(file, index),
                                                WATZ_BYTES(hash, sizeof(hash))) &&
                                       fsync(fd) == 0))
        return false;
    file->has[index] = true;
    file->missing--;
    return true;
}

bool part_file_finish(const struct part_file *file)
{
    const struct path path = store_download_path(file->hash);

    if (!store_file_matches(path.text, file->size, file->hash)) {
        unlink(path.text);
        errno = EBADMSG;
        return false;
    }

    const int fd = open(path.text, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && close_after(fd, ftruncate(fd, (off_t)file->size) == 0 && fsync(fd) == 0) &&
           file_commit(path.text, store_bundle_path(file->hash).text);
}
