#include "agent/confine.h"

#include "agent/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define PERIOD_US 100000U
#define APP_NICENESS 10

/* Returns the file, still open, or -1. */
static int set(int parent, const char *group, const char *file, const char *value)
{
    char path[128];

    snprintf(path, sizeof(path), "%s/%s", group, file);

    const int fd = openat(parent, path, O_WRONLY | O_CLOEXEC);
    if (fd < 0 || write_all(fd, watz_text(value)))
        return fd;
    close(fd);
    return -1;
}

static bool set_once(int parent, const char *group, const char *file, const char *value)
{
    const int fd = set(parent, group, file, value);

    return fd >= 0 && close(fd) == 0;
}

static int join(int parent, const char *app, uint32_t percent)
{
    char quota[32];

    snprintf(quota, sizeof(quota), "%u %u", percent * (PERIOD_US / 100), PERIOD_US);
    if (!set_once(parent, ".", "cgroup.subtree_control", "+cpu") ||
        (mkdirat(parent, app, 0755) < 0 && errno != EEXIST) ||
        !set_once(parent, app, "cgroup.procs", "0"))
        return -1;
    return set(parent, app, "cpu.max", quota);
}

int confine_cpu(const char *parent, const char *app, uint32_t percent)
{
    DIR *groups = mkdir(parent, 0755) == 0 || errno == EEXIST ? opendir(parent) : NULL;
    const int fd = groups ? dirfd(groups) : -1;

    if (fd < 0)
        return -1;
    /* The groups of ended apps go now; Linux refuses to remove the others. */
    flock(fd, LOCK_EX);
    for (const struct dirent *entry; (entry = readdir(groups));)
        if (entry->d_type == DT_DIR)
            unlinkat(fd, entry->d_name, AT_REMOVEDIR);

    const int limit = join(fd, app, percent);
    const int error = errno;
    closedir(groups);
    errno = error;
    return limit;
}

void confine_lift_cpu_limit(int limit)
{
    write_all(limit, watz_text("max"));
}

bool confine_user(uid_t user, gid_t other_group)
{
    const pid_t parent = getppid();
    int on_orphaned = 0;

    if (prctl(PR_GET_PDEATHSIG, &on_orphaned) < 0 ||
        prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) < 0 ||
        setgroups(other_group ? 1 : 0, &other_group) < 0 || setresgid(user, user, user) < 0 ||
        setresuid(user, user, user) < 0)
        return false;
    /* Other apps' processes have the same user. And a change of user forgets the signal. */
    if (prctl(PR_SET_DUMPABLE, 0L) < 0 || prctl(PR_SET_PDEATHSIG, (long)on_orphaned) < 0)
        return false;
    return getppid() == parent || kill(getpid(), on_orphaned) == 0;
}

void confine_priority(void)
{
    setpriority(PRIO_PROCESS, (id_t)gettid(), APP_NICENESS);
}
