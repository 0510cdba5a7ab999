/* Prints its arguments and environment, copies its input, and exits with STATUS. */
#include <stdio.h>
#include <stdlib.h>

extern char **environ;

int main(int argc, char **argv)
{
    static char buffer[100000];
    const char *status = getenv("STATUS");

    for (int i = 1; i < argc; i++)
        printf("argument %s\n", argv[i]);
    for (char **variable = environ; *variable; variable++)
        fprintf(stderr, "variable %s\n", *variable);
    for (size_t size; !feof(stdin) && !ferror(stdin);) {
        size = fread(buffer, 1, sizeof(buffer), stdin);
        fwrite(buffer, 1, size, stdout);
    }
    return status ? (int)strtol(status, NULL, 10) : 0;
}
