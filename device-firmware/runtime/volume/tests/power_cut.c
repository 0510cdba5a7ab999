/*
 * Preloaded into the process that serves a volume, this cuts its power. docs/volume.md has the
 * settings. The moments are the calls to pwrite() and the returns from fdatasync(). At the chosen
 * one, each sector of every write that was not synced is kept or lost at random, and the process
 * is killed.
 */
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SECTOR 512

struct unsynced {
    struct unsynced *earlier;
    int file;
    off_t offset;
    size_t size;
    char before[];
};

static struct unsynced *latest;
static unsigned long moments;

static unsigned long setting(const char *name, unsigned long otherwise)
{
    const char *text = getenv(name);

    return text ? strtoul(text, NULL, 10) : otherwise;
}

static ssize_t really_write(int file, const void *data, size_t size, off_t offset)
{
    return syscall(SYS_pwrite64, file, data, size, offset);
}

/* Latest first, so that a sector ends up as any of the versions that it has had. */
static void lose_writes(unsigned int seed)
{
    /* Losing all or none is far likelier on a real disk than sector-by-sector chance makes it. */
    const int eighths_lost = (int[]){0, 1, 4, 8}[rand_r(&seed) % 4];

    for (const struct unsynced *write = latest; write; write = write->earlier) {
        for (size_t at = 0; at < write->size; at += SECTOR)
            if (rand_r(&seed) % 8 < eighths_lost)
                really_write(write->file, write->before + at,
                             write->size - at < SECTOR ? write->size - at : SECTOR,
                             write->offset + (off_t)at);
    }
}

static void pass_moment(void)
{
    if (++moments != setting("POWER_CUT_AT", 0))
        return;
    lose_writes((unsigned int)setting("POWER_CUT_SEED", moments));
    kill(getpid(), SIGKILL);
}

ssize_t pwrite(int file, const void *data, size_t size, off_t offset)
{
    struct unsynced *write = calloc(1, sizeof(*write) + size);

    if (!write)
        abort();

    /* A write that makes a file longer and is lost would have to make it shorter again. */
    const ssize_t had = pread(file, write->before, size, offset);
    *write = (struct unsynced){latest, file, offset, had > 0 ? (size_t)had : 0};
    latest = write;

    const ssize_t written = really_write(file, data, size, offset);
    pass_moment();
    return written;
}

ssize_t pwrite64(int file, const void *data, size_t size, off_t offset)
{
    return pwrite(file, data, size, offset);
}

int fdatasync(int file)
{
    const int result = setting("POWER_CUT_SKIP_SYNC", 0) ? 0 : (int)syscall(SYS_fdatasync, file);

    for (struct unsynced **link = &latest, *write; (write = *link);) {
        if (write->file == file) {
            *link = write->earlier;
            free(write);
        } else {
            link = &write->earlier;
        }
    }
    pass_moment();
    return result;
}

__attribute__((destructor)) static void report(void)
{
    if (moments && getenv("POWER_CUT_AT"))
        fprintf(stderr, "power cut moments: %lu\n", moments);
}
