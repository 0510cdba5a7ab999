"""The functions that a board gives an app."""

from watz_sdk import wasm
from watz_sdk.errors import WatzError

# Parameters: `i` is an i32 and `I` an i64. All but proc_exit return an i32.
_WASI = {
    "args_get": "ii",
    "args_sizes_get": "ii",
    "clock_res_get": "ii",
    "clock_time_get": "iIi",
    "environ_get": "ii",
    "environ_sizes_get": "ii",
    "fd_advise": "iIIi",
    "fd_allocate": "iII",
    "fd_close": "i",
    "fd_datasync": "i",
    "fd_fdstat_get": "ii",
    "fd_fdstat_set_flags": "ii",
    "fd_fdstat_set_rights": "iII",
    "fd_filestat_get": "ii",
    "fd_filestat_set_size": "iI",
    "fd_filestat_set_times": "iIIi",
    "fd_pread": "iiiIi",
    "fd_prestat_dir_name": "iii",
    "fd_prestat_get": "ii",
    "fd_pwrite": "iiiIi",
    "fd_read": "iiii",
    "fd_readdir": "iiiIi",
    "fd_renumber": "ii",
    "fd_seek": "iIii",
    "fd_sync": "i",
    "fd_tell": "ii",
    "fd_write": "iiii",
    "path_create_directory": "iii",
    "path_filestat_get": "iiiii",
    "path_filestat_set_times": "iiiiIIi",
    "path_link": "iiiiiii",
    "path_open": "iiiiiIIii",
    "path_readlink": "iiiiii",
    "path_remove_directory": "iii",
    "path_rename": "iiiiii",
    "path_symlink": "iiiii",
    "path_unlink_file": "iii",
    "poll_oneoff": "iiii",
    "proc_exit": "i",
    "proc_raise": "i",
    "random_get": "ii",
    "sched_yield": "",
    "sock_accept": "iii",
    "sock_recv": "iiiiii",
    "sock_send": "iiiii",
    "sock_shutdown": "ii",
}
_WASI_RA = {
    "wasi_ra_collect_quote": "iii",
    "wasi_ra_dispose_quote": "i",
    "wasi_ra_net_dispose_quote": "i",
    "wasi_ra_net_handshake": "iiiiiiii",
    "wasi_ra_net_send_quote": "ii",
    "wasi_ra_net_receive_data": "iii",
    "wasi_ra_net_dispose": "i",
}
_WATZ = {
    "connect": "iiii",
    "health": "i",
    "listen": "iii",
    "publish": "ii",
    "quote_read": "iiii",
    "secret_close": "i",
    "secret_open": "iii",
    "secret_read": "iiii",
    "secret_version": "iii",
    "stream_open": "iiii",
    "verified_time": "i",
}
FUNCTIONS = {
    (module, name): wasm.Signature(
        tuple("i64" if letter == "I" else "i32" for letter in parameters),
        () if name == "proc_exit" else ("i32",),
    )
    for module, functions in (("wasi_snapshot_preview1", _WASI), ("env", _WASI_RA), ("watz", _WATZ))
    for name, parameters in functions.items()
}
_MOST_NAMED = 10
_THREAD_SPAWN = ("wasi", "thread-spawn")


def check_imports(module: bytes) -> None:
    """Refuse a module that a board could not link."""
    faults = []
    for wanted in wasm.imports(module):
        if (wanted.module, wanted.name) == _THREAD_SPAWN:
            raise WatzError(
                "The module needs threads (it imports wasi.thread-spawn), which a board does not "
                "support. Build it for wasm32-wasip1, without -pthread."
            )
        name = wasm.quoted_name(wanted.module, wanted.name)
        provided = FUNCTIONS.get((wanted.module, wanted.name))
        if provided is None:
            faults.append(name)
        elif provided != wanted.signature:
            faults.append(f"{name} with another signature than {provided}")
    if faults:
        more = f" and {len(faults) - _MOST_NAMED} more" if len(faults) > _MOST_NAMED else ""
        raise WatzError(
            f"The module imports what a board does not have: {'; '.join(faults[:_MOST_NAMED])}"
            f"{more}. Use only WASI preview 1 and the functions of wasi_ra.h and watz.h."
        )
