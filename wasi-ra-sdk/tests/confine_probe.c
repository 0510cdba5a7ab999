/* confine_probe FILE: prints what becomes of a few calls under the compiler's filter. */
#include "aotc.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void report(const char *call, long result)
{
    printf("%s: %s\n", call, result < 0 ? strerror(errno) : "allowed");
}

int main(int argc, char **argv)
{
    pid_t self = getpid();
    char *none[] = {NULL};

    if (argc != 2)
        refuse("usage: confine_probe FILE");
    confine();
    report("open", open(argv[1], O_RDONLY));
    report("socket", socket(AF_UNIX, SOCK_STREAM, 0));
    report("fork", fork());
    report("kill", kill(self, 0));
    report("execve", execve("/bin/true", argv, none));
    return 0;
}
