/*
 * bzip2 copies a file's owner and mode, and gives up if it cannot set the mode. WASI has neither,
 * so there is nothing to copy.
 */
#ifndef PERMISSIONS_H
#define PERMISSIONS_H

#include <sys/stat.h>

#define fchmod(file, mode) 0
#define fchown(file, owner, group) 0

#endif
