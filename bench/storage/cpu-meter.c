/*
 * Runs a command, and prints the nanoseconds of CPU that the whole board used meanwhile: the
 * command, the secure world, tee-supplicant and the kernel's threads, but no waiting for the disk.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PROCESSES_MAX 32768

static int64_t used_by[PROCESSES_MAX];

/* A process that has ended since the last call counts for nothing, not for less. */
static int64_t used_since_last_call(void)
{
    DIR *processes = opendir("/proc");
    int64_t total = 0;

    if (!processes)
        exit(2);
    for (const struct dirent *entry; (entry = readdir(processes));) {
        const long id = strtol(entry->d_name, NULL, 10);
        struct timespec time;
        clockid_t clock;

        if (id <= 0 || id >= PROCESSES_MAX || id == getpid() ||
            clock_getcpuclockid((pid_t)id, &clock) != 0 || clock_gettime(clock, &time) != 0)
            continue;
        total -= used_by[id];
        total += used_by[id] = time.tv_sec * 1000000000 + time.tv_nsec;
    }
    closedir(processes);
    return total;
}

static int64_t nanoseconds(struct timeval time)
{
    return time.tv_sec * 1000000000 + time.tv_usec * 1000;
}

int main(int argc, char **argv)
{
    struct rusage usage;
    int status;

    used_since_last_call();

    const pid_t child = argc > 1 ? fork() : -1;
    if (child == 0)
        _exit(execvp(argv[1], argv + 1));
    if (child < 0 || wait4(child, &status, 0, &usage) != child)
        return 2;
    fprintf(stderr, "on the CPU: %" PRId64 "\n",
            used_since_last_call() + nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime));
    return status != 0;
}
