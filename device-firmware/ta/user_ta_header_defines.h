#ifndef USER_TA_HEADER_DEFINES_H
#define USER_TA_HEADER_DEFINES_H

#include "wire/ta_commands.h"

#define TA_UUID WATZ_TA_UUID
/* No TA_FLAG_SINGLE_INSTANCE: each session, and so each app, has its own address space. */
#define TA_FLAGS 0
#define TA_STACK_SIZE (32 * 1024)
/* The first part of the heap; heap.c adds to it. */
#define TA_DATA_SIZE (64 * 1024)

#endif
