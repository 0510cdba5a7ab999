/* Every function of WASI preview 1, but for those of watz_path_imports. */
#include "runtime/wasi/wasi.h"

#define CALL(name, signature) WATZ_IMPORT(#name, wasi_##name, signature)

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
    CALL(poll_oneoff, "(iiii)i"),
    CALL(proc_exit, "(i)"),
    CALL(proc_raise, "(i)i"),
    CALL(random_get, "(ii)i"),
    CALL(sched_yield, "()i"),
    CALL(sock_accept, "(iii)i"),
    CALL(sock_recv, "(iiiiii)i"),
    CALL(sock_send, "(iiiii)i"),
    CALL(sock_shutdown, "(ii)i"),
};

const struct watz_imports watz_wasi_imports = WATZ_IMPORTS("wasi_snapshot_preview1", symbols);
