#include "missing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

char *tmpnam(char *name)
{
    static char own[L_tmpnam];

    if (!name)
        name = own;
    snprintf(name, L_tmpnam, "/tmp/lua-%08" PRIx32 "%08" PRIx32, arc4random(), arc4random());
    return name;
}

FILE *tmpfile(void)
{
    char name[L_tmpnam];
    FILE *file = fopen(tmpnam(name), "w+x");

    if (file)
        remove(name);
    return file;
}
