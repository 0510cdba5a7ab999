/* Unpacks a ustar archive of folders, files and symbolic links from standard input into /. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK_SIZE 512

struct header {
    char name[100];
    char mode_and_owner[24];
    char size[12];
    char time_and_checksum[20];
    char kind;
    char link[100];
    char format_and_names[88];
    char prefix[155];
    char padding[12];
};
_Static_assert(sizeof(struct header) == BLOCK_SIZE, "a header is one block");

static _Noreturn void fail(const char *path)
{
    perror(path);
    exit(EXIT_FAILURE);
}

static void read_block(void *block)
{
    if (fread(block, BLOCK_SIZE, 1, stdin) != 1) {
        fputs("untar: the archive is cut short\n", stderr);
        exit(EXIT_FAILURE);
    }
}

static void unpack_file(const char *path, size_t size)
{
    FILE *file = fopen(path, "w");

    if (!file)
        fail(path);
    for (size_t done = 0; done < size; done += BLOCK_SIZE) {
        char block[BLOCK_SIZE];

        read_block(block);
        if (fwrite(block, size - done < BLOCK_SIZE ? size - done : BLOCK_SIZE, 1, file) != 1)
            fail(path);
    }
    if (fclose(file) != 0)
        fail(path);
}

static void unpack(const struct header *header)
{
    char path[sizeof(header->prefix) + sizeof(header->name) + 3];
    char link[sizeof(header->link) + 1];

    snprintf(path, sizeof(path), "%.155s/%.100s", header->prefix, header->name);
    switch (header->kind) {
    case '0':
        unpack_file(path, strtoul(header->size, NULL, 8));
        break;
    case '2':
        snprintf(link, sizeof(link), "%.100s", header->link);
        if (symlink(link, path) != 0)
            fail(path);
        break;
    case '5':
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            fail(path);
        break;
    default:
        errno = ENOTSUP;
        fail(path);
    }
}

int main(void)
{
    static char input[65536];
    struct header header;

    setvbuf(stdin, input, _IOFBF, sizeof(input));
    for (read_block(&header); header.name[0]; read_block(&header))
        unpack(&header);
    return EXIT_SUCCESS;
}
