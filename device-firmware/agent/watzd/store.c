#include "agent/watzd/store.h"

#include "agent/files.h"
#include "agent/watzd/timing.h"

#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <mbedtls/sha256.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define DESIRED_FILE "desired"
#define APPS_FOLDER "apps"
#define TRIALS_FOLDER "trials"
#define BUNDLES_FOLDER "bundles"
#define LINK_DRAFT APPS_FOLDER "/.new"
#define READ_SIZE 65536U

static bool make_folder(const char *path)
{
    return mkdir(path, 0700) == 0 ? folder_sync(path) : errno == EEXIST;
}

void store_open(const char *folder)
{
    if (!make_folder(folder) || chdir(folder) < 0 || !make_folder(APPS_FOLDER) ||
        !make_folder(TRIALS_FOLDER) || !make_folder(BUNDLES_FOLDER))
        err(EXIT_FAILURE, "cannot use %s as the state folder", folder);

    /* Stays open, and so locked, for the life of the process. */
    int lock = open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        err(EXIT_FAILURE, "cannot open %s", folder);
    if (flock(lock, LOCK_EX | LOCK_NB) < 0)
        errx(EXIT_FAILURE, "another watzd is using %s; stop it first", folder);
}

static struct plan *load_plan(const char *path, struct plan *known, const struct board *board)
{
    struct plan *plan = NULL;
    struct watz_bytes message;
    watz_code code;

    if (!file_read(path, PLAN_MESSAGE_MAX, &message)) {
        if (errno != ENOENT)
            warn("cannot read %s", path);
        return NULL;
    }
    if (plan_came_from(known, message))
        plan = plan_hold(known);
    else if ((code = plan_verify(message, board, &plan)) != WATZ_OK)
        warnx("ignoring the stored %s: %s", path, watz_code_slug(code));
    file_free(message);
    return plan;
}

bool store_save_desired(const struct plan *plan)
{
    return file_write(DESIRED_FILE, WATZ_BYTES(plan->message, plan->size));
}

struct plan *store_load_desired(const struct board *board)
{
    return load_plan(DESIRED_FILE, NULL, board);
}

static struct path app_path(const char *folder, const char *app)
{
    struct path path;

    snprintf(path.text, sizeof(path.text), "%s/%s", folder, app);
    return path;
}

/* A link is as good as a copy, since the desired state is only ever replaced as a whole. */
bool store_confirm(const char *app)
{
    unlink(LINK_DRAFT);
    return link(DESIRED_FILE, LINK_DRAFT) == 0 &&
           file_commit(LINK_DRAFT, app_path(APPS_FOLDER, app).text);
}

struct plan *store_load_confirmed(const char *app, struct plan *desired, const struct board *board)
{
    struct plan *plan = load_plan(app_path(APPS_FOLDER, app).text, desired, board);

    if (plan_find(plan, watz_text(app)))
        return plan;
    plan_release(plan);
    return NULL;
}

struct path store_trial_path(const char *app)
{
    return app_path(TRIALS_FOLDER, app);
}

void store_forget_trial(const char *app)
{
    unlink(store_trial_path(app).text);
}

static struct path hash_path(const uint8_t hash[WATZ_DIGEST_SIZE], const char *suffix)
{
    char name[HEX_SIZE(WATZ_DIGEST_SIZE)];
    struct path path;

    snprintf(path.text, sizeof(path.text), BUNDLES_FOLDER "/%s%s",
             hex(hash, WATZ_DIGEST_SIZE, name), suffix);
    return path;
}

struct path store_bundle_path(const uint8_t hash[WATZ_DIGEST_SIZE])
{
    return hash_path(hash, "");
}

struct path store_download_path(const uint8_t hash[WATZ_DIGEST_SIZE])
{
    return hash_path(hash, ".part");
}

bool store_has_bundle(const uint8_t hash[WATZ_DIGEST_SIZE])
{
    return access(store_bundle_path(hash).text, F_OK) == 0;
}

bool store_file_matches(const char *path, uint64_t size, const uint8_t hash[WATZ_DIGEST_SIZE])
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    uint8_t buffer[READ_SIZE], found[WATZ_DIGEST_SIZE];
    mbedtls_sha256_context context;

    if (fd < 0)
        return false;
    mbedtls_sha256_init(&context);

    bool is_read = mbedtls_sha256_starts(&context, 0) == 0;
    for (ssize_t got; is_read && size > 0; size -= (uint64_t)got) {
        got = read(fd, buffer, (size_t)lesser(size, sizeof(buffer)));
        is_read = got > 0 && mbedtls_sha256_update(&context, buffer, (size_t)got) == 0;
    }
    is_read = is_read && mbedtls_sha256_finish(&context, found) == 0;
    mbedtls_sha256_free(&context);
    return close_after(fd, is_read && memcmp(found, hash, sizeof(found)) == 0);
}

/* A name is kept whatever follows its first dot. */
static void keep_only(const char *path, const char *const *names, size_t count)
{
    DIR *folder = opendir(path);
    int fd = folder ? dirfd(folder) : -1;

    for (struct dirent *entry; fd >= 0 && (entry = readdir(folder));) {
        const struct watz_bytes stem = WATZ_BYTES(entry->d_name, strcspn(entry->d_name, "."));
        bool is_kept = stem.size == 0;

        for (size_t i = 0; i < count && !is_kept; i++)
            is_kept = watz_bytes_equal(stem, watz_text(names[i]));
        if (!is_kept)
            unlinkat(fd, entry->d_name, 0);
    }
    if (folder)
        closedir(folder);
}

void store_keep_apps(const char *const *names, size_t count)
{
    keep_only(APPS_FOLDER, names, count);
    keep_only(TRIALS_FOLDER, names, count);
}

void store_keep_bundles(const uint8_t *const *hashes, size_t count)
{
    char texts[STORE_BUNDLES_MAX][HEX_SIZE(WATZ_DIGEST_SIZE)];
    const char *names[STORE_BUNDLES_MAX] = {NULL};

    for (size_t i = 0; i < count; i++)
        names[i] = hex(hashes[i], WATZ_DIGEST_SIZE, texts[i]);
    keep_only(BUNDLES_FOLDER, names, count);
}

uint64_t store_free_space(void)
{
    struct statvfs disk;

    return statvfs(".", &disk) == 0 ? (uint64_t)disk.f_bavail * disk.f_frsize : 0;
}
