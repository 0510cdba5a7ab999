#include "door/outbox.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PREFIX "outbox-"
#define DRAFT PREFIX "draft"
#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

struct watz_outbox_name watz_outbox_name(uint64_t number)
{
    struct watz_outbox_name name;

    snprintf(name.text, sizeof(name.text), PREFIX "%" PRIu64, number);
    return name;
}

/* 0 for a file that is no publication. */
static uint64_t number_of(const char *name)
{
    if (strncmp(name, PREFIX, strlen(PREFIX)) != 0)
        return 0;

    const uint64_t number = strtoull(name + strlen(PREFIX), NULL, 10);
    return number <= INT64_MAX && strcmp(name, watz_outbox_name(number).text) == 0 ? number : 0;
}

bool watz_outbox_range(int folder, uint64_t *first, uint64_t *last)
{
    const int copy = openat(folder, ".", FOLDER_FLAGS);
    DIR *entries = copy < 0 ? NULL : fdopendir(copy);

    *first = UINT64_MAX;
    *last = 0;
    if (!entries)
        return false;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        const uint64_t number = number_of(entry->d_name);

        if (number && number < *first)
            *first = number;
        if (number > *last)
            *last = number;
    }
    closedir(entries);
    return *last != 0;
}

static bool write_draft(int folder, struct watz_bytes content)
{
    const int file = openat(folder, DRAFT, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

    if (file < 0)
        return false;
    errno = ENOSPC; /* for a short write */

    const bool written =
        write(file, content.data, content.size) == (ssize_t)content.size && fsync(file) == 0;
    const int error = errno;
    close(file);
    errno = error;
    return written;
}

static watz_code add_to(struct watz_outbox *outbox, int folder, struct watz_bytes publication)
{
    if (outbox->next == 0) {
        uint64_t first, last;

        watz_outbox_range(folder, &first, &last);
        outbox->next = last + 1;
    }
    if (outbox->next > WATZ_OUTBOX_CAPACITY &&
        faccessat(folder, watz_outbox_name(outbox->next - WATZ_OUTBOX_CAPACITY).text, F_OK, 0) == 0)
        return WATZ_QUEUE_FULL;
    if (!write_draft(folder, publication) ||
        renameat(folder, DRAFT, folder, watz_outbox_name(outbox->next).text) < 0)
        return errno == ENOSPC || errno == EDQUOT ? WATZ_QUEUE_FULL : WATZ_FAILED;
    outbox->next++;
    return fsync(folder) == 0 ? WATZ_OK : WATZ_FAILED;
}

watz_code watz_outbox_add(struct watz_outbox *outbox, struct watz_bytes publication)
{
    const int folder = outbox->folder ? open(outbox->folder, FOLDER_FLAGS) : -1;

    if (folder < 0)
        return WATZ_FAILED;

    const watz_code code = add_to(outbox, folder, publication);
    close(folder);
    return code;
}
