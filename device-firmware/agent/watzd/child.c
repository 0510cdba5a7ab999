#include "agent/watzd/child.h"

#include "agent/files.h"

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

static const char *program;

static void keep_only(const int *fds, size_t count)
{
    int copies[CHILD_FDS_MAX];

    /* By way of higher numbers, since a descriptor may already sit on another's place. */
    for (size_t i = 0; i < count; i++)
        if ((copies[i] = fcntl(fds[i], F_DUPFD, CHILD_FIRST_FD + CHILD_FDS_MAX)) < 0)
            _exit(EXIT_FAILURE);
    for (size_t i = 0; i < count; i++)
        dup2(copies[i], CHILD_FIRST_FD + (int)i);
    closefrom(CHILD_FIRST_FD + (int)count);
}

pid_t child_fork(const int *fds, size_t count)
{
    pid_t parent = getpid();
    pid_t pid = fork();
    sigset_t none;

    if (pid != 0)
        return pid;
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) < 0 || getppid() != parent)
        _exit(EXIT_FAILURE);
    /* So that a terminal's interrupt reaches watzd alone, which then stops its children. */
    setpgid(0, 0);
    keep_only(fds, count);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    return 0;
}

void child_note_program(const char *name)
{
    if (!(program = strchr(name, '/') ? realpath(name, NULL) : name))
        err(EXIT_FAILURE, "cannot find %s", name);
}

void child_become(const char *mode, struct watz_bytes order)
{
    const int file = memfd_create("order", MFD_CLOEXEC);

    if (file >= 0 && write_all(file, order) && dup2(file, STDIN_FILENO) == STDIN_FILENO)
        execlp(program, program, mode, (char *)NULL);
    warn("cannot start %s", program);
    _exit(EXIT_FAILURE);
}

bool child_take_order(int argc, char **argv, const char *mode, void *order, size_t size)
{
    if (argc != 2 || strcmp(argv[1], mode) != 0)
        return false;
    if (pread(STDIN_FILENO, order, size, 0) != (ssize_t)size)
        errx(EXIT_FAILURE, "%s is for watzd's own use", mode);
    return true;
}
