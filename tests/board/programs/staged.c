/* Says what it is, and then behaves so. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <watz.h>

int main(int count, char **arguments)
{
    const char *kind = count > 1 ? arguments[1] : "";
    printf("I am the release that %s\n", kind);
    fflush(stdout);
    if (strcmp(kind, "traps") == 0) {
        __builtin_trap();
    }
    for (;;) {
        if (strcmp(kind, "ails") != 0) {
            watz_health(true);
        }
        for (volatile bool spins = strcmp(kind, "hangs") == 0; spins;) {
        }
        usleep(500000);
    }
}
