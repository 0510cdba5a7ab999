#include "agent/doctor.h"

#include <err.h>
#include <stdlib.h>

int doctor(const char *config, char *const *names)
{
    (void)config, (void)names;
    warnx("doctor checks a board; run it there");
    return EXIT_FAILURE;
}
