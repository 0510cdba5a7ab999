/* Runs each argument as a command on the volume, and prints a line for it: its result or error. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char block[4096];

static int ok(void)
{
    return puts("ok");
}

static void make_block(const char *text, unsigned long index)
{
    for (size_t at = 0; at < sizeof(block); at += 64)
        snprintf(block + at, 64, "%-40.40s%23lu", text, index);
}

/* Writes as many blocks as fit, and says how many that was. */
static int put(const char *path, const char *text, unsigned long blocks)
{
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    unsigned long done = 0;

    if (file < 0)
        return -1;
    for (; done < blocks; done++) {
        make_block(text, done);
        if (write(file, block, sizeof(block)) != sizeof(block))
            break;
    }

    const int error = errno;
    if (close(file) != 0)
        return -1;
    return done < blocks ? printf("%lu %s\n", done, strerror(error)) : ok();
}

/* Prints the file's text and its number of blocks, if all of them are as put() wrote them. */
static int get(const char *path)
{
    static char found[sizeof(block)], text[41];
    const int file = open(path, O_RDONLY);
    unsigned long done = 0;
    ssize_t size = -1;

    for (; file >= 0 && (size = read(file, found, sizeof(found))) > 0; done++) {
        if (done == 0)
            sscanf(found, "%40s", text);
        make_block(text, done);
        if (size != sizeof(block) || memcmp(found, block, sizeof(block)) != 0)
            return puts("WRONG DATA");
    }
    return size < 0 || close(file) != 0 ? -1 : printf("%s %lu\n", text, done);
}

static int list(const char *path)
{
    struct dirent **entries;
    const int count = scandir(path, &entries, NULL, alphasort);

    for (int i = 0; i < count; i++)
        printf("%s%c", entries[i]->d_name, i + 1 < count ? ' ' : '\n');
    return count;
}

static int leave_open(const char *path, const char *text)
{
    const int file = open(path, O_WRONLY | O_CREAT, 0600);

    make_block(text, 0);
    return file < 0 || write(file, block, sizeof(block)) < 0 ? -1 : ok();
}

static int run(const char *name, const char *path, const char *text, const char *number)
{
    if (strcmp(name, "put") == 0)
        return put(path, text, strtoul(number, NULL, 10));
    if (strcmp(name, "get") == 0)
        return get(path);
    if (strcmp(name, "list") == 0)
        return list(path);
    if (strcmp(name, "leave-open") == 0)
        return leave_open(path, text);
    if (strcmp(name, "rename") == 0)
        return rename(path, text) ? -1 : ok();
    if (strcmp(name, "remove") == 0)
        return remove(path) ? -1 : ok();
    if (strcmp(name, "wait") == 0)
        return getchar();
    abort();
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        char words[4][64] = {""};

        sscanf(argv[i], "%63s %63s %63s %63s", words[0], words[1], words[2], words[3]);
        if (run(words[0], words[1], words[2], words[3]) < 0)
            puts(strerror(errno));
        fflush(stdout);
    }
    return 0;
}
