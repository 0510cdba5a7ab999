/*
 * sqlite speedtest1 ARGUMENT...   SQLite's own benchmark; its nanoseconds go to standard error
 * sqlite sql DATABASE             runs each line of standard input, and prints the rows at once
 *
 * They share a module because SQLite is slow to compile.
 */
#include <inttypes.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <time.h>

/* The build renames every `main`, for speedtest1.c's sake. */
#undef main
int speedtest1_main(int argc, char **argv);

static int64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static int run_speedtest1(int argc, char **argv)
{
    const int64_t start = now();
    const int status = speedtest1_main(argc, argv);

    fprintf(stderr, "%" PRId64 "\n", now() - start);
    return status;
}

static int print_row(void *unused, int count, char **values, char **names)
{
    (void)unused;
    (void)names;
    for (int i = 0; i < count; i++)
        printf("%s%c", values[i] ? values[i] : "", i + 1 < count ? '|' : '\n');
    return fflush(stdout);
}

static int run_sql(const char *path)
{
    sqlite3 *database = NULL;
    char *line = NULL;
    size_t capacity = 0;
    int result = sqlite3_open(path, &database);

    while (result == SQLITE_OK && getline(&line, &capacity, stdin) >= 0)
        result = sqlite3_exec(database, line, print_row, NULL, NULL);
    if (result != SQLITE_OK)
        fprintf(stderr, "sqlite: %s (%d)\n", sqlite3_errmsg(database),
                sqlite3_extended_errcode(database));
    free(line);
    sqlite3_close(database);
    return result == SQLITE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int keep_mode(int file, mode_t mode)
{
    (void)file;
    (void)mode;
    return 0;
}

int main(int argc, char **argv)
{
    sqlite3_vfs *files = sqlite3_vfs_find(NULL);

    /* On WASI, SQLite 3.46 leaves this pointer null, and yet calls it for a temporary file. */
    files->xSetSystemCall(files, "fchmod", (sqlite3_syscall_ptr)keep_mode);
    if (argc >= 2 && strcmp(argv[1], "speedtest1") == 0)
        return run_speedtest1(argc - 1, argv + 1);
    if (argc == 3 && strcmp(argv[1], "sql") == 0)
        return run_sql(argv[2]);
    fputs("usage: sqlite speedtest1 ARGUMENT... | sqlite sql DATABASE\n", stderr);
    return 2;
}
