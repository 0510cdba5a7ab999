/* Every function of WASI preview 1. Those that need files, sockets or waiting give ENOSYS. */
#include "runtime/wasi/wasi.h"

/* WAMR passes arguments by the signature, so a function may leave out those that it ignores. */
static wasi_errno not_supported(WATZ_CALLER)
{
    return WASI_ENOSYS;
}

#define CALL(name, signature) WATZ_IMPORT(#name, wasi_##name, signature)
#define ABSENT(name, signature) WATZ_IMPORT(#name, not_supported, signature)

static NativeSymbol symbols[] = {
    CALL(args_get, "(ii)i"),
    CALL(args_sizes_get, "(ii)i"),
    CALL(clock_res_get, "(ii)i"),
    CALL(clock_time_get, "(iIi)i"),
    CALL(environ_get, "(ii)i"),
    CALL(environ_sizes_get, "(ii)i"),
    CALL(fd_advise, "(iIIi)i"),
    CALL(fd_allocate, "(iII)i"),
    CALL(fd_close, "(i)i"),
    WATZ_IMPORT("fd_datasync", wasi_fd_sync, "(i)i"),
    CALL(fd_fdstat_get, "(ii)i"),
    CALL(fd_fdstat_set_flags, "(ii)i"),
    CALL(fd_fdstat_set_rights, "(iII)i"),
    CALL(fd_filestat_get, "(ii)i"),
    CALL(fd_filestat_set_size, "(iI)i"),
    CALL(fd_filestat_set_times, "(iIIi)i"),
    CALL(fd_pread, "(iiiIi)i"),
    CALL(fd_prestat_dir_name, "(iii)i"),
    CALL(fd_prestat_get, "(ii)i"),
    CALL(fd_pwrite, "(iiiIi)i"),
    CALL(fd_read, "(iiii)i"),
    CALL(fd_readdir, "(iiiIi)i"),
    CALL(fd_renumber, "(ii)i"),
    CALL(fd_seek, "(iIii)i"),
    CALL(fd_sync, "(i)i"),
    CALL(fd_tell, "(ii)i"),
    CALL(fd_write, "(iiii)i"),
    ABSENT(poll_oneoff, "(iiii)i"),
    CALL(proc_exit, "(i)"),
    ABSENT(proc_raise, "(i)i"),
    CALL(random_get, "(ii)i"),
    ABSENT(sched_yield, "()i"),
    ABSENT(sock_accept, "(iii)i"),
    ABSENT(sock_recv, "(iiiiii)i"),
    ABSENT(sock_send, "(iiiii)i"),
    ABSENT(sock_shutdown, "(ii)i"),
};

const struct watz_imports watz_wasi_imports = WATZ_IMPORTS("wasi_snapshot_preview1", symbols);
