/* The WASI preview 1 calls that have a meaning here. Pointers are offsets into linear memory. */
#ifndef WATZ_RUNTIME_WASI_H
#define WATZ_RUNTIME_WASI_H

#include "runtime/imports.h"

typedef enum {
    WASI_SUCCESS = 0,
    WASI_EBADF = 8,
    WASI_EFAULT = 21,
    WASI_EINVAL = 28,
    WASI_EIO = 29,
    WASI_ENOSYS = 52,
    WASI_ESPIPE = 70,
} wasi_errno;

/* process.c */
wasi_errno wasi_args_sizes_get(WATZ_CALLER, uint32_t count_at, uint32_t size_at);
wasi_errno wasi_args_get(WATZ_CALLER, uint32_t pointers_at, uint32_t text_at);
wasi_errno wasi_environ_sizes_get(WATZ_CALLER, uint32_t count_at, uint32_t size_at);
wasi_errno wasi_environ_get(WATZ_CALLER, uint32_t pointers_at, uint32_t text_at);
wasi_errno wasi_random_get(WATZ_CALLER, uint32_t buffer_at, uint32_t size);
_Noreturn void wasi_proc_exit(WATZ_CALLER, uint32_t status);

/* clocks.c */
wasi_errno wasi_clock_res_get(WATZ_CALLER, uint32_t clock, uint32_t resolution_at);
wasi_errno wasi_clock_time_get(WATZ_CALLER, uint32_t clock, uint64_t precision, uint32_t time_at);

/* streams.c */
wasi_errno wasi_fd_read(WATZ_CALLER, uint32_t fd, uint32_t vectors_at, uint32_t count,
                        uint32_t done_at);
wasi_errno wasi_fd_write(WATZ_CALLER, uint32_t fd, uint32_t vectors_at, uint32_t count,
                         uint32_t done_at);
wasi_errno wasi_fd_close(WATZ_CALLER, uint32_t fd);
wasi_errno wasi_fd_fdstat_get(WATZ_CALLER, uint32_t fd, uint32_t status_at);
wasi_errno wasi_fd_seek(WATZ_CALLER, uint32_t fd);
wasi_errno wasi_fd_prestat_get(WATZ_CALLER);

#endif
