#include "agent/volume_folder.h"

#include "wire/identity.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

static bool is_throw_away(const char *app)
{
    return watz_is_app_name(watz_text(app)) && !watz_is_name(watz_text(app));
}

static void close_keeping_errno(int fd)
{
    const int error = errno;

    close(fd);
    errno = error;
}

static void for_each_entry(int folder, void (*act)(int folder, const char *name, uid_t owner),
                           uid_t owner)
{
    const int copy = openat(folder, ".", FOLDER_FLAGS);
    DIR *entries = copy < 0 ? NULL : fdopendir(copy);

    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));)
        act(folder, entry->d_name, owner);
    closedir(entries);
}

static void remove_file(int folder, const char *name, uid_t unused)
{
    (void)unused;
    unlinkat(folder, name, 0);
}

/* A folder that is in use is locked. */
static void remove_if_abandoned(int volumes, const char *name, uid_t unused)
{
    const int folder = is_throw_away(name) ? openat(volumes, name, FOLDER_FLAGS | O_NOFOLLOW) : -1;

    if (folder < 0)
        return;
    if (flock(folder, LOCK_EX | LOCK_NB) == 0) {
        for_each_entry(folder, remove_file, unused);
        unlinkat(volumes, name, AT_REMOVEDIR);
    }
    close(folder);
}

/* For files that root restored. A link that the owner made must not win it another's file. */
static void give_file(int folder, const char *name, uid_t owner)
{
    const int file = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;

    if (file < 0)
        return;
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1 &&
        status.st_uid != owner && fchownat(file, "", owner, owner, AT_EMPTY_PATH) < 0)
        perror(name);
    close(file);
}

/* The owner cannot reach the parent, so a new name is made to last here. */
static int open_or_make(int parent, const char *name, bool is_to_last)
{
    if (mkdirat(parent, name, S_IRWXU) == 0 ? is_to_last && fsync(parent) < 0 : errno != EEXIST)
        return -1;
    return openat(parent, name, FOLDER_FLAGS);
}

static int open_volumes(const char *state)
{
    const int parent = open_or_make(AT_FDCWD, state, false);

    if (parent < 0)
        return -1;

    const int volumes = open_or_make(parent, "volumes", true);
    close_keeping_errno(parent);
    return volumes;
}

int volume_folder_enter(const char *state, const char *app, uid_t owner)
{
    const int volumes = open_volumes(state);

    if (volumes < 0)
        return -1;
    /* So that no sweep sees a new folder before it is locked. */
    flock(volumes, LOCK_EX);
    for_each_entry(volumes, remove_if_abandoned, owner);

    int folder = open_or_make(volumes, app, !is_throw_away(app));
    if (folder >= 0 && (flock(folder, LOCK_SH) < 0 || fchdir(folder) < 0 ||
                        (owner != geteuid() && fchown(folder, owner, owner) < 0))) {
        close_keeping_errno(folder);
        folder = -1;
    }
    close_keeping_errno(volumes);
    if (folder >= 0)
        for_each_entry(folder, give_file, owner);
    return folder;
}

void volume_folder_leave(int folder, const char *app)
{
    char from_inside[sizeof("../") + WATZ_NAME_MAX];

    if (is_throw_away(app)) {
        for_each_entry(folder, remove_file, 0);
        snprintf(from_inside, sizeof(from_inside), "../%s", app);
        unlinkat(folder, from_inside, AT_REMOVEDIR);
    }
    close(folder);
}
