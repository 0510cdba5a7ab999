/* Child processes. watzd has one thread, so a child can go on with its code. */
#ifndef WATZD_CHILD_H
#define WATZD_CHILD_H

#include "wire/bytes.h"

#include <sys/types.h>

#define CHILD_FIRST_FD 3
#define CHILD_FDS_MAX 3

/*
 * Like fork(). The child gets SIGTERM if watzd dies. Beyond the standard streams it keeps only
 * `fds`, which it finds in order from CHILD_FIRST_FD.
 */
pid_t child_fork(const int *fds, size_t count);

/* Call first in main(), as watzd leaves its working directory. */
void child_note_program(const char *name);

/*
 * In a new child: starts watzd's program anew, so that it holds none of watzd's memory. There,
 * child_take_order() is true for that mode.
 */
_Noreturn void child_become(const char *mode, struct watz_bytes order);
bool child_take_order(int argc, char **argv, const char *mode, void *order, size_t size);

#endif
