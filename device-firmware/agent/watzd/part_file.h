/*
 * A bundle that is being downloaded. The file holds each chunk at its place, and after the
 * bundle's end the hash of each, so whatever a power cut has torn is known at the next start.
 *
 * A function that returns false has set errno.
 */
#ifndef WATZD_PART_FILE_H
#define WATZD_PART_FILE_H

#include "wire/bundle.h"
#include "wire/mqtt.h"

struct part_file {
    uint8_t hash[WATZ_DIGEST_SIZE]; /* of the whole bundle */
    uint64_t size;
    size_t missing;
    bool has[WATZ_BUNDLE_MAX / WATZ_CHUNK_SIZE];
};

size_t part_file_chunks(const struct part_file *file);
size_t part_file_chunk_size(const struct part_file *file, size_t index);

/* Given `hash` and `size`, finds the chunks that are there, and claims the space for the rest. */
bool part_file_open(struct part_file *file);

/* Returns once the chunk is on the disk. */
bool part_file_add(struct part_file *file, size_t index, const uint8_t *piece);

/* Puts the bundle in the store. If it has another hash, drops it with EBADMSG. */
bool part_file_finish(const struct part_file *file);

#endif
