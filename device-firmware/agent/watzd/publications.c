#include "agent/watzd/publications.h"

#include "agent/watzd/timing.h"
#include "door/outbox.h"
#include "wire/publication.h"

#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#define VOLUMES "volumes"
#define RESEND_MS (5 * SECOND_MS)
#define REST_MS MINUTE_MS

struct path {
    char text[sizeof(VOLUMES "/") + WATZ_NAME_MAX];
};

static struct path folder_of(const char *app)
{
    struct path path;

    snprintf(path.text, sizeof(path.text), VOLUMES "/%.*s", (int)WATZ_NAME_MAX, app);
    return path;
}

static int open_folder(const char *app)
{
    return open(folder_of(app).text, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

void publications_open(struct publications *publications)
{
    mkdir(VOLUMES, S_IRWXU);
    publications->may_be_waiting = true;
    publications->changes_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (publications->changes_fd < 0 ||
        inotify_add_watch(publications->changes_fd, VOLUMES, IN_CREATE) < 0)
        err(EXIT_FAILURE, "cannot watch the apps' folders");
}

void publications_note_changes(struct publications *publications)
{
    char events[4096];

    while (read(publications->changes_fd, events, sizeof(events)) > 0)
        publications->may_be_waiting = true;
}

static bool is_resting(const struct publications *publications, const char *app)
{
    for (size_t i = 0; i < publications->resting_count; i++)
        if (strcmp(publications->resting[i], app) == 0)
            return true;
    return publications->resting_count == RESTING_MAX;
}

static void rest(struct publications *publications, const char *app, uint64_t now)
{
    if (publications->resting_count == 0)
        publications->rest_ends_at = now + REST_MS;
    if (publications->resting_count < RESTING_MAX)
        snprintf(publications->resting[publications->resting_count++], WATZ_NAME_MAX + 1, "%.*s",
                 (int)WATZ_NAME_MAX, app);
}

/*
 * The folder is an unprivileged process's, so root follows no link in it and reads only that
 * process's own files. Anything else counts as empty, and goes with the batch. Returns -1 if the
 * file may be good but cannot be read now.
 */
static ssize_t read_publication(int folder, uint64_t number, uint8_t out[WATZ_PUBLICATION_MAX])
{
    const int file = openat(folder, watz_outbox_name(number).text,
                            O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    ssize_t size = -1;

    if (file < 0)
        return errno == ENOENT || errno == ELOOP || errno == ENXIO ? 0 : -1;
    if (fstat(file, &status) == 0)
        size = S_ISREG(status.st_mode) && status.st_nlink == 1
                   ? read(file, out, WATZ_PUBLICATION_MAX)
                   : 0;
    close(file);
    return size;
}

static size_t read_batch(int folder, uint64_t first, uint64_t last,
                         struct watz_bytes items[WATZ_BATCH_COUNT_MAX])
{
    static uint8_t contents[WATZ_BATCH_BYTES_MAX + WATZ_PUBLICATION_MAX];
    size_t count = 0;

    for (size_t used = 0; count < WATZ_BATCH_COUNT_MAX && count <= last - first; count++) {
        const ssize_t size = read_publication(folder, first + count, contents + used);

        if (size < 0 || used + size > WATZ_BATCH_BYTES_MAX)
            break;
        items[count] = WATZ_BYTES(contents + used, size);
        used += size;
    }
    return count;
}

static bool fill_batch(struct publications *publications, const char *app, uint64_t now)
{
    struct watz_bytes items[WATZ_BATCH_COUNT_MAX];
    const int folder = is_resting(publications, app) ? -1 : open_folder(app);
    uint64_t last;

    if (folder < 0)
        return false;
    if (watz_outbox_range(folder, &publications->first, &last)) {
        publications->count = read_batch(folder, publications->first, last, items);
        if (publications->count == 0 ||
            watz_mqtt_write_batch(items, publications->count, publications->batch,
                                  &publications->batch_size) != WATZ_OK) {
            publications->batch_size = 0;
            rest(publications, app, now);
        }
        snprintf(publications->app, sizeof(publications->app), "%.*s", (int)WATZ_NAME_MAX, app);
        publications->send_at = 0;
    }
    close(folder);
    return publications->batch_size != 0;
}

static int is_app(const struct dirent *entry)
{
    return watz_is_name(watz_text(entry->d_name));
}

static bool start_batch(struct publications *publications, uint64_t now)
{
    struct dirent **apps = NULL;
    const int count = scandir(VOLUMES, &apps, is_app, alphasort);
    bool started = false;
    int turn = 0;

    for (int i = 0; i < count; i++) {
        inotify_add_watch(publications->changes_fd, folder_of(apps[i]->d_name).text, IN_MOVED_TO);
        turn += strcmp(apps[i]->d_name, publications->app) <= 0;
    }
    for (int i = 0; i < count && !started; i++)
        started = fill_batch(publications, apps[(turn + i) % count]->d_name, now);
    for (int i = 0; i < count; i++)
        free(apps[i]);
    free(apps);
    return started;
}

uint64_t publications_tick(struct publications *publications, struct broker *broker, uint64_t now)
{
    if (broker->phase != BROKER_ONLINE) {
        publications->send_at = 0;
        return NEVER;
    }
    if (publications->resting_count && now >= publications->rest_ends_at) {
        publications->resting_count = 0;
        publications->may_be_waiting = true;
    }
    if (publications->batch_size == 0 && publications->may_be_waiting)
        publications->may_be_waiting = start_batch(publications, now);
    if (publications->batch_size == 0)
        return publications->resting_count ? publications->rest_ends_at : NEVER;
    if (now >= publications->send_at) {
        broker_publish(broker, "publications",
                       WATZ_BYTES(publications->batch, publications->batch_size), NULL);
        publications->send_at = now + RESEND_MS;
    }
    return publications->send_at;
}

/* A power cut may bring them back; the verifier then drops the repeats. */
static bool remove_batch(const struct publications *publications)
{
    const int folder = open_folder(publications->app);
    bool removed_first = false;

    if (folder < 0)
        return false;
    for (uint64_t i = 0; i < publications->count; i++)
        removed_first |=
            unlinkat(folder, watz_outbox_name(publications->first + i).text, 0) == 0 && i == 0;
    close(folder);
    return removed_first;
}

void publications_take_receipt(struct publications *publications, struct watz_bytes message,
                               uint64_t now)
{
    const struct watz_bytes batch = {publications->batch, publications->batch_size};
    bool taken = false;

    if (batch.size == 0 || !watz_mqtt_is_receipt(message, batch, &taken))
        return;
    if (!taken || !remove_batch(publications))
        rest(publications, publications->app, now);
    publications->batch_size = 0;
}
