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
    ABSENT(fd_advise, "(iIIi)i"),
    ABSENT(fd_allocate, "(iII)i"),
    CALL(fd_close, "(i)i"),
    ABSENT(fd_datasync, "(i)i"),
    CALL(fd_fdstat_get, "(ii)i"),
    ABSENT(fd_fdstat_set_flags, "(ii)i"),
    ABSENT(fd_fdstat_set_rights, "(iII)i"),
    ABSENT(fd_filestat_get, "(ii)i"),
    ABSENT(fd_filestat_set_size, "(iI)i"),
    ABSENT(fd_filestat_set_times, "(iIIi)i"),
    ABSENT(fd_pread, "(iiiIi)i"),
    ABSENT(fd_prestat_dir_name, "(iii)i"),
    CALL(fd_prestat_get, "(ii)i"),
    ABSENT(fd_pwrite, "(iiiIi)i"),
    CALL(fd_read, "(iiii)i"),
    ABSENT(fd_readdir, "(iiiIi)i"),
    ABSENT(fd_renumber, "(ii)i"),
    CALL(fd_seek, "(iIii)i"),
    ABSENT(fd_sync, "(i)i"),
    ABSENT(fd_tell, "(ii)i"),
    CALL(fd_write, "(iiii)i"),
    ABSENT(path_create_directory, "(iii)i"),
    ABSENT(path_filestat_get, "(iiiii)i"),
    ABSENT(path_filestat_set_times, "(iiiiIIi)i"),
    ABSENT(path_link, "(iiiiiii)i"),
    ABSENT(path_open, "(iiiiiIIii)i"),
    ABSENT(path_readlink, "(iiiiii)i"),
    ABSENT(path_remove_directory, "(iii)i"),
    ABSENT(path_rename, "(iiiiii)i"),
    ABSENT(path_symlink, "(iiiii)i"),
    ABSENT(path_unlink_file, "(iii)i"),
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
