/* Child processes. watzd has one thread, so a child can go on with its code. */
#ifndef WATZD_CHILD_H
#define WATZD_CHILD_H

#include <stddef.h>
#include <sys/types.h>

#define CHILD_FIRST_FD 3
#define CHILD_FDS_MAX 3

/*
 * Like fork(). The child gets SIGTERM if watzd dies. Beyond the standard streams it keeps only
 * `fds`, which it finds in order from CHILD_FIRST_FD.
 */
pid_t child_fork(const int *fds, size_t count);

#endif
