/* Whole files. A function that returns false has set errno. */
#ifndef WATZ_AGENT_FILES_H
#define WATZ_AGENT_FILES_H

#include "wire/bytes.h"

/* Reads a regular file of at most `limit` bytes. A NUL follows the content. */
bool file_read(const char *path, size_t limit, struct watz_bytes *content);

void file_free(struct watz_bytes content);

/* Replaces a file, with mode 0600, so that a power cut leaves the old one or the new one. */
bool file_write(const char *path, struct watz_bytes content);

/* Renames a file, and makes that last. */
bool file_commit(const char *from, const char *to);

/* Makes the names in the folder of this path last. */
bool folder_sync(const char *path_inside);

/* Closes the file and returns `done`, with errno as it was. */
bool close_after(int fd, bool done);

bool write_all(int fd, struct watz_bytes bytes);

#endif
