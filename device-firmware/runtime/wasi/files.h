/* WASI's files and directories, on the protected volume. */
#ifndef WATZ_RUNTIME_WASI_FILES_H
#define WATZ_RUNTIME_WASI_FILES_H

#include "runtime/volume/volume.h"
#include "runtime/wasi/descriptor.h"

#define WASI_SHARED_RIGHTS                                                                         \
    (WASI_RIGHT_FD_DATASYNC | WASI_RIGHT_FD_SYNC | WASI_RIGHT_FD_FDSTAT_SET_FLAGS |                \
     WASI_RIGHT_FD_FILESTAT_GET | WASI_RIGHT_FD_FILESTAT_SET_TIMES)
#define WASI_FILE_RIGHTS                                                                           \
    (WASI_SHARED_RIGHTS | WASI_RIGHT_FD_READ | WASI_RIGHT_FD_SEEK | WASI_RIGHT_FD_TELL |           \
     WASI_RIGHT_FD_WRITE | WASI_RIGHT_FD_ADVISE | WASI_RIGHT_FD_ALLOCATE |                         \
     WASI_RIGHT_FD_FILESTAT_SET_SIZE | WASI_RIGHT_POLL_FD_READWRITE)
#define WASI_DIRECTORY_RIGHTS                                                                      \
    (WASI_SHARED_RIGHTS | WASI_RIGHT_FD_READDIR | WASI_RIGHT_PATH_CREATE_DIRECTORY |               \
     WASI_RIGHT_PATH_CREATE_FILE | WASI_RIGHT_PATH_LINK_SOURCE | WASI_RIGHT_PATH_LINK_TARGET |     \
     WASI_RIGHT_PATH_OPEN | WASI_RIGHT_PATH_READLINK | WASI_RIGHT_PATH_RENAME_SOURCE |             \
     WASI_RIGHT_PATH_RENAME_TARGET | WASI_RIGHT_PATH_FILESTAT_GET |                                \
     WASI_RIGHT_PATH_FILESTAT_SET_SIZE | WASI_RIGHT_PATH_FILESTAT_SET_TIMES |                      \
     WASI_RIGHT_PATH_SYMLINK | WASI_RIGHT_PATH_REMOVE_DIRECTORY | WASI_RIGHT_PATH_UNLINK_FILE)

/* files_mount.c */

/* Before the app runs: empties the volume if the launch record says so, or refuses an old one. */
void watz_files_check_generation(void);

/* Comes before any use of the volume: an app that uses no file never pays for one. */
wasi_errno watz_files_mount(void);

/* A failure is not lost: the next sync meets it too. */
void watz_files_commit(void);

/* Commits changes that have waited 30 s. Returns the nanoseconds until that is next due. */
uint64_t watz_files_commit_if_due(void);

/* files.c. A descriptor's handle is its inode, with these flags. */

#define WATZ_FILE_UNSYNCED (1ULL << 32) /* changed through this descriptor since it last synced */
#define WATZ_FILE_IN_TMP (1ULL << 33)   /* when it was opened */

extern const struct watz_operations watz_file_operations, watz_directory_operations;

static inline uint32_t watz_inode_of(const struct watz_descriptor *descriptor)
{
    return (uint32_t)descriptor->handle;
}

/* From now on, a file that was opened in /tmp may have a name outside it. */
void watz_files_note_move(void);

wasi_errno watz_inode_stat(uint32_t inode, struct wasi_filestat *status);
wasi_errno watz_inode_set_times(uint32_t inode, const struct watz_times *times);

#endif
