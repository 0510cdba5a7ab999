#include "agent/watzd/store.h"

#include "agent/files.h"
#include "wire/bundle.h"

#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define DESIRED_FILE "desired"
#define APPS_FOLDER "apps"
#define BUNDLES_FOLDER "bundles"
#define LINK_DRAFT APPS_FOLDER "/.new"

static bool make_folder(const char *path)
{
    return mkdir(path, 0700) == 0 || errno == EEXIST;
}

void store_open(const char *folder)
{
    if (!make_folder(folder) || chdir(folder) < 0 || !make_folder(APPS_FOLDER) ||
        !make_folder(BUNDLES_FOLDER))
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

static struct path app_path(const char *app)
{
    struct path path;

    snprintf(path.text, sizeof(path.text), APPS_FOLDER "/%s", app);
    return path;
}

/* A link is as good as a copy, since the desired state is only ever replaced as a whole. */
bool store_install(const char *app)
{
    unlink(LINK_DRAFT);
    return link(DESIRED_FILE, LINK_DRAFT) == 0 && file_commit(LINK_DRAFT, app_path(app).text);
}

void store_uninstall(const char *app)
{
    unlink(app_path(app).text);
}

struct plan *store_load_installed(const char *app, struct plan *desired, const struct board *board)
{
    return load_plan(app_path(app).text, desired, board);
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

bool store_file_matches(const char *path, const uint8_t hash[WATZ_DIGEST_SIZE])
{
    uint8_t found[WATZ_DIGEST_SIZE];
    struct watz_bytes content;
    bool matches = file_read(path, WATZ_BUNDLE_MAX, &content) &&
                   watz_sha256(&content, 1, found) == WATZ_OK &&
                   memcmp(found, hash, sizeof(found)) == 0;

    file_free(content);
    return matches;
}

static bool is_kept(const char *file, const uint8_t *const *hashes, size_t count)
{
    char name[HEX_SIZE(WATZ_DIGEST_SIZE)];

    for (size_t i = 0; i < count; i++)
        if (strncmp(file, hex(hashes[i], WATZ_DIGEST_SIZE, name), sizeof(name) - 1) == 0)
            return true;
    return false;
}

void store_keep_bundles(const uint8_t *const *hashes, size_t count)
{
    DIR *folder = opendir(BUNDLES_FOLDER);
    int fd = folder ? dirfd(folder) : -1;

    for (struct dirent *entry; fd >= 0 && (entry = readdir(folder));)
        if (entry->d_name[0] != '.' && !is_kept(entry->d_name, hashes, count))
            unlinkat(fd, entry->d_name, 0);
    if (folder)
        closedir(folder);
}
