/* What WASI's path calls must answer. Prints each claim that does not hold. */
#include <stdio.h>
#include <string.h>
#include <wasi/api.h>

#define ROOT 3
#define ALL ((__wasi_rights_t)0x1fffffff)
#define READ_ONLY (ALL & ~__WASI_RIGHTS_FD_WRITE)
#define FOLLOW __WASI_LOOKUPFLAGS_SYMLINK_FOLLOW
#define CREATE __WASI_OFLAGS_CREAT
#define OUTSIDE ((void *)0xfffffff0)

#define GIVES(error, call) check(__WASI_ERRNO_##error, call, #call)
#define HOLDS(claim) check(1, claim, #claim)

static __wasi_fd_t opened;

static void check(int expected, int found, const char *text)
{
    if (found != expected)
        printf("%s is %d, not %d\n", text, found, expected);
}

static int open_at(__wasi_fd_t directory, const char *path, __wasi_oflags_t flags,
                   __wasi_rights_t rights)
{
    return __wasi_path_open(directory, FOLLOW, path, flags, rights, rights, 0, &opened);
}

static void opening(void)
{
    GIVES(NOENT, open_at(ROOT, "f", 0, ALL));
    GIVES(ISDIR, open_at(ROOT, "f/", CREATE, ALL));
    GIVES(FAULT, __wasi_path_open(ROOT, 0, "f", CREATE, ALL, ALL, 0, OUTSIDE));
    GIVES(SUCCESS, open_at(ROOT, "f", CREATE | __WASI_OFLAGS_EXCL, ALL));
    GIVES(NOTDIR, open_at(opened, "g", CREATE, ALL));
    GIVES(EXIST, open_at(ROOT, "f", CREATE | __WASI_OFLAGS_EXCL, ALL));
    GIVES(NOTDIR, open_at(ROOT, "f", __WASI_OFLAGS_DIRECTORY, READ_ONLY));
    GIVES(INVAL, open_at(ROOT, "d", CREATE | __WASI_OFLAGS_DIRECTORY, READ_ONLY));
    GIVES(ISDIR, open_at(ROOT, "tmp", 0, ALL));
    GIVES(BADF, open_at(99, "f", 0, ALL));
}

static void links(void)
{
    __wasi_filestat_t status;
    __wasi_size_t size;
    uint8_t target[4];

    GIVES(PERM, __wasi_path_symlink("/f", ROOT, "s"));
    GIVES(SUCCESS, __wasi_path_symlink("made-through", ROOT, "s"));
    GIVES(LOOP, __wasi_path_open(ROOT, 0, "s", 0, ALL, ALL, 0, &opened));
    GIVES(EXIST, open_at(ROOT, "s", CREATE | __WASI_OFLAGS_EXCL, ALL));
    GIVES(SUCCESS, open_at(ROOT, "s", CREATE, ALL));
    GIVES(SUCCESS, __wasi_path_link(ROOT, FOLLOW, "s", ROOT, "tmp/h"));
    GIVES(SUCCESS, __wasi_path_filestat_set_times(ROOT, FOLLOW, "s", 0, 77, __WASI_FSTFLAGS_MTIM));
    GIVES(SUCCESS, __wasi_path_filestat_get(ROOT, 0, "made-through", &status));
    HOLDS(status.nlink == 2 && status.mtim == 77);
    GIVES(SUCCESS, __wasi_path_filestat_get(ROOT, 0, "s", &status));
    HOLDS(status.filetype == __WASI_FILETYPE_SYMBOLIC_LINK && status.size == 12);
    GIVES(FAULT, __wasi_path_filestat_get(ROOT, 0, "s", OUTSIDE));
    GIVES(SUCCESS, __wasi_path_readlink(ROOT, "s", target, sizeof(target), &size));
    HOLDS(size == 4 && memcmp(target, "made", 4) == 0);
    GIVES(FAULT, __wasi_path_readlink(ROOT, "s", OUTSIDE, 64, &size));
    GIVES(INVAL, __wasi_path_readlink(ROOT, "f", target, sizeof(target), &size));
}

static void confinement(void)
{
    const __wasi_rights_t look = __WASI_RIGHTS_PATH_OPEN | __WASI_RIGHTS_FD_READ;

    GIVES(SUCCESS, __wasi_path_symlink("../f", ROOT, "tmp/out"));
    GIVES(SUCCESS, open_at(ROOT, "tmp/out", 0, ALL));
    GIVES(SUCCESS, open_at(ROOT, "tmp", 0, look));

    const __wasi_fd_t box = opened;
    GIVES(PERM, open_at(box, "out", 0, look));
    GIVES(PERM, open_at(box, "../f", 0, look));
    GIVES(NOTCAPABLE, open_at(box, "h", 0, ALL));
    GIVES(NOTCAPABLE, open_at(box, "new", CREATE, look));
    GIVES(NOTCAPABLE, open_at(box, "h", __WASI_OFLAGS_TRUNC, look));
    GIVES(NOTCAPABLE, __wasi_path_unlink_file(box, "h"));
    GIVES(NOTCAPABLE, __wasi_path_rename(ROOT, "f", box, "f"));
    GIVES(SUCCESS, open_at(box, "h", 0, READ_ONLY));
    GIVES(NOTCAPABLE, __wasi_fd_filestat_set_size(opened, 0));
}

static void too_many_descriptors(void)
{
    __wasi_filestat_t status;

    while (open_at(ROOT, "f", 0, ALL) == 0)
        continue;
    GIVES(MFILE, open_at(ROOT, "never-made", CREATE, ALL));
    GIVES(NOENT, __wasi_path_filestat_get(ROOT, 0, "never-made", &status));
}

int main(void)
{
    opening();
    links();
    confinement();
    too_many_descriptors();
    puts("done");
    return 0;
}
