/* The path_* calls. No directory is open, so each of them is given a bad descriptor. */
#include "runtime/wasi/descriptor.h"

static wasi_errno no_directory(WATZ_CALLER)
{
    return WASI_EBADF;
}

static NativeSymbol symbols[] = {
    WATZ_IMPORT("path_create_directory", no_directory, "(iii)i"),
    WATZ_IMPORT("path_filestat_get", no_directory, "(iiiii)i"),
    WATZ_IMPORT("path_filestat_set_times", no_directory, "(iiiiIIi)i"),
    WATZ_IMPORT("path_link", no_directory, "(iiiiiii)i"),
    WATZ_IMPORT("path_open", no_directory, "(iiiiiIIii)i"),
    WATZ_IMPORT("path_readlink", no_directory, "(iiiiii)i"),
    WATZ_IMPORT("path_remove_directory", no_directory, "(iii)i"),
    WATZ_IMPORT("path_rename", no_directory, "(iiiiii)i"),
    WATZ_IMPORT("path_symlink", no_directory, "(iiiii)i"),
    WATZ_IMPORT("path_unlink_file", no_directory, "(iii)i"),
};

const struct watz_imports watz_path_imports = WATZ_IMPORTS("wasi_snapshot_preview1", symbols);

void watz_files_start(void)
{
}

wasi_errno watz_files_finish(void)
{
    return WASI_SUCCESS;
}
