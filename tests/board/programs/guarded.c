/*
 * Takes these steps, in the order of its arguments:
 *   count   adds to a file and prints how often that was done, leaving it open and unsynced
 *   secret  fetches its secret        wait  reads a line
 *   nap     sleeps for a day          spin  computes for ever
 *   save    commits the volume
 *   prize   prints the checksum of a text that only its code holds
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <watz.h>

static const volatile char prize[] = "the recipe: 7 parts quince to 2 of ginger";

static void count(void)
{
    const int file = open("/count", O_WRONLY | O_CREAT | O_APPEND, 0600);

    if (file < 0 || write(file, "x", 1) != 1)
        puts("locked");
    else
        printf("%d\n", (int)lseek(file, 0, SEEK_CUR));
}

static void save(void)
{
    const int file = open("/count", O_WRONLY);

    puts(file >= 0 && fsync(file) == 0 ? "save" : "locked");
}

static void show_prize(void)
{
    unsigned sum = 0;

    for (size_t i = 0; prize[i]; i++)
        sum += (unsigned char)prize[i];
    printf("%u\n", sum);
}

static void take(const char *step)
{
    watz_secret secret;
    char byte = 0;

    if (strcmp(step, "count") == 0)
        count();
    else if (strcmp(step, "prize") == 0)
        show_prize();
    else if (strcmp(step, "secret") == 0)
        puts(watz_code_slug(watz_secret_open("default", &secret)));
    else if (strcmp(step, "save") == 0)
        save();
    else
        puts(step);
    fflush(stdout);

    while (strcmp(step, "wait") == 0 && byte != '\n' && read(STDIN_FILENO, &byte, 1) == 1)
        continue;
    if (strcmp(step, "nap") == 0)
        sleep(86400);
    while (strcmp(step, "spin") == 0)
        (void)prize[0];
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        take(argv[i]);
    return 0;
}
