/* Built with -mexec-model=reactor. */
#include <unistd.h>

static int base;

__attribute__((constructor)) static void set_up(void)
{
    base = 33 + (int)write(1, "set up\n", 7);
}

__attribute__((export_name("answer"))) int answer(void)
{
    return base + 2;
}

__attribute__((export_name("add"))) int add(int number)
{
    return base + number;
}
