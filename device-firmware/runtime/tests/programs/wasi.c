/* WASI, but for files and sockets. */
#include "check.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#define WASI(name) __attribute__((import_module("wasi_snapshot_preview1"), import_name(#name)))
WASI(proc_raise) int proc_raise(int signal);
WASI(fd_seek) int raw_seek(int fd, int64_t distance, int whence, uint64_t *position);

static __wasi_subscription_t after(uint64_t id, __wasi_clockid_t clock, uint64_t time, int flags)
{
    return (__wasi_subscription_t){id,
                                   {__WASI_EVENTTYPE_CLOCK, {.clock = {clock, time, 0, flags}}}};
}

static __wasi_subscription_t when(uint64_t id, __wasi_eventtype_t type, __wasi_fd_t fd)
{
    return (__wasi_subscription_t){id, {type, {.fd_read = {fd}}}};
}

static __wasi_event_t only_event(const __wasi_subscription_t *in, size_t count)
{
    __wasi_event_t out[4];
    __wasi_size_t total = 0;

    CHECK(__wasi_poll_oneoff(in, out, count, &total) == 0 && total == 1);
    return out[0];
}

static void descriptors(char **unused)
{
    const __wasi_ciovec_t text = {(const uint8_t *)"x", 1};
    uint8_t byte;
    const __wasi_iovec_t room = {&byte, 1};
    __wasi_fdstat_t status;
    __wasi_prestat_t preopened;
    __wasi_filesize_t position;
    __wasi_size_t size;

    CHECK(__wasi_fd_write(0, &text, 1, &size) == EBADF);
    CHECK(__wasi_fd_read(1, &room, 1, &size) == EBADF);
    CHECK(__wasi_fd_write(256, &text, 1, &size) == EBADF);
    CHECK(__wasi_fd_close(-1) == EBADF);
    CHECK(__wasi_fd_pread(0, &room, 1, 0, &size) == ESPIPE);
    CHECK(__wasi_fd_pwrite(1, &text, 1, 0, &size) == ESPIPE);
    CHECK(__wasi_fd_tell(1, &position) == ESPIPE);
    CHECK(__wasi_fd_sync(1) == EINVAL);
    CHECK(__wasi_fd_readdir(0, &byte, 1, 0, &size) == ENOTDIR);
    CHECK(__wasi_fd_filestat_set_size(1, 0) == ENOTCAPABLE);
    CHECK(__wasi_fd_prestat_get(1, &preopened) == EBADF);
    CHECK(__wasi_sock_shutdown(1, __WASI_SDFLAGS_WR) == ENOTSOCK);
    CHECK(__wasi_sock_shutdown(99, __WASI_SDFLAGS_WR) == EBADF);
    CHECK(__wasi_fd_fdstat_set_flags(0, 1 << 5) == EINVAL);

    /* Rights can be given up, and never taken back. */
    CHECK(__wasi_fd_fdstat_get(0, &status) == 0);
    CHECK(__wasi_fd_fdstat_set_rights(0, status.fs_rights_base | __WASI_RIGHTS_FD_WRITE, 0) ==
          ENOTCAPABLE);
    CHECK(__wasi_fd_fdstat_set_rights(0, status.fs_rights_base, 1) == ENOTCAPABLE);
    CHECK(__wasi_fd_fdstat_set_rights(0, 0, 0) == 0);
    CHECK(__wasi_fd_read(0, &room, 1, &size) == EBADF);
    CHECK(__wasi_fd_fdstat_set_flags(0, 0) == ENOTCAPABLE);
    CHECK(__wasi_fd_fdstat_set_rights(0, status.fs_rights_base, 0) == ENOTCAPABLE);

    CHECK(__wasi_fd_renumber(1, 99) == EBADF && __wasi_fd_renumber(1, 1) == 0);
    CHECK(__wasi_fd_renumber(1, 0) == 0);
    CHECK(__wasi_fd_write(1, &text, 1, &size) == EBADF);
    CHECK(write(0, "moved\n", 6) == 6);
}

static void pointers(char **unused)
{
    static __wasi_ciovec_t many[1025];
    uint8_t *const end = (uint8_t *)(__builtin_wasm_memory_size(0) * 65536);
    const __wasi_ciovec_t texts[] = {{(const uint8_t *)"leak", 4}, {end - 1, 2}};
    const __wasi_subscription_t soon = after(0, __WASI_CLOCKID_MONOTONIC, 0, 0);
    __wasi_event_t event;
    __wasi_size_t size;

    CHECK(__wasi_fd_write(1, texts, 2, &size) == EFAULT);
    CHECK(__wasi_fd_write(1, OUTSIDE, 2, &size) == EFAULT);
    CHECK(__wasi_fd_write(1, texts, 1, (void *)(end - 3)) == EFAULT);
    CHECK(__wasi_fd_write(1, many, COUNT(many), &size) == EINVAL);
    CHECK(__wasi_fd_fdstat_get(1, (void *)(end - 23)) == EFAULT);
    CHECK(__wasi_fd_filestat_get(1, (void *)(end - 63)) == EFAULT);
    CHECK(__wasi_clock_time_get(0, 0, OUTSIDE) == EFAULT);
    CHECK(__wasi_random_get(end - 1, 2) == EFAULT);
    CHECK(__wasi_poll_oneoff(OUTSIDE, &event, 1, &size) == EFAULT);
    CHECK(__wasi_poll_oneoff(&soon, (void *)(end - 31), 1, &size) == EFAULT);
    CHECK(__wasi_poll_oneoff(&soon, &event, 1, OUTSIDE) == EFAULT);
    /* In 32 bits, the sizes of that many would wrap to those of one. */
    CHECK(__wasi_poll_oneoff(&soon, &event, (1U << 28) + 1, &size) == EFAULT);
}

/* Standard input holds bytes of 0xff, which make the second vector point outside. */
static void read_over_vectors(char **unused)
{
    static uint8_t buffer[8];
    __wasi_iovec_t vectors[2] = {{(uint8_t *)&vectors[1], 8}, {buffer, 8}};
    __wasi_size_t size;

    CHECK(__wasi_fd_read(0, vectors, 2, &size) == 0 && size <= 8 && buffer[0] == 0);
}

static void positions(char **unused)
{
    const int fd = open("/file", O_RDWR | O_CREAT, 0600);
    char text[8] = "";
    uint64_t position;
    struct stat status;

    CHECK(fd >= 0 && write(fd, "abcdef", 6) == 6 && lseek(fd, -4, SEEK_END) == 2);
    CHECK(only_event((__wasi_subscription_t[]){when(1, __WASI_EVENTTYPE_FD_READ, fd)}, 1)
              .fd_readwrite.nbytes == 4);
    CHECK(pwrite(fd, "X", 1, 3) == 1 && read(fd, text, 7) == 4 && strcmp(text, "cXef") == 0);
    FAILS(lseek(fd, -7, SEEK_CUR), EINVAL);
    FAILS(lseek(fd, INT64_MAX, SEEK_CUR), EINVAL);
    CHECK(raw_seek(fd, 0, 3, &position) == EINVAL);
    CHECK(lseek(fd, INT64_MAX, SEEK_SET) == INT64_MAX && read(fd, text, 1) == 0);
    FAILS(write(fd, "x", 1), EFBIG);
    CHECK(fcntl(fd, F_SETFL, O_APPEND) == 0 && write(fd, "g", 1) == 1);
    CHECK(lseek(fd, 0, SEEK_CUR) == 7 && fstat(fd, &status) == 0 && status.st_size == 7);
    CHECK(__wasi_fd_filestat_set_times(fd, 0, 0, __WASI_FSTFLAGS_ATIM | __WASI_FSTFLAGS_ATIM_NOW) ==
          EINVAL);
    CHECK(__wasi_fd_advise(fd, 0, 1, 0) == 0 && __wasi_fd_advise(fd, 0, 1, 6) == EINVAL);
    CHECK(__wasi_fd_fdstat_set_rights(fd, __WASI_RIGHTS_FD_TELL | __WASI_RIGHTS_FD_READ, 0) == 0);
    CHECK(raw_seek(fd, 0, SEEK_CUR, &position) == 0 && position == 7);
    CHECK(raw_seek(fd, 0, SEEK_SET, &position) == ENOTCAPABLE);
    CHECK(__wasi_fd_sync(fd) == ENOTCAPABLE);

    int last = fd;
    for (int next; (next = open("/file", O_RDONLY)) >= 0;)
        last = next;
    CHECK(errno == EMFILE && last == 255);
}

static void clocks(char **unused)
{
    const uint64_t started = steady(), ran = now(__WASI_CLOCKID_PROCESS_CPUTIME_ID);
    __wasi_timestamp_t resolution;
    uint64_t last = started;

    CHECK(usleep(200000) == 0);
    /* Sleeping is not running. However long we are preempted, that counts on both clocks. */
    const uint64_t running = now(__WASI_CLOCKID_THREAD_CPUTIME_ID) - ran;
    CHECK(running > 0 && steady() - started >= 200 * MILLISECOND);
    CHECK(steady() - started - running >= 100 * MILLISECOND);
    for (int i = 0; i < 1000; i++) {
        const uint64_t time = steady();

        CHECK(time >= last);
        last = time;
    }
    for (__wasi_clockid_t clock = 0; clock < 4; clock++)
        CHECK(__wasi_clock_res_get(clock, &resolution) == 0 && resolution > 0);
    CHECK(__wasi_clock_res_get(4, &resolution) == EINVAL);
    CHECK(__wasi_clock_time_get(4, 0, &resolution) == EINVAL);
    CHECK(sched_yield() == 0);
}

static void waiting(char **unused)
{
    const __wasi_subscription_t never = after(9, __WASI_CLOCKID_MONOTONIC, UINT64_MAX, 0);
    __wasi_subscription_t in[2] = {never};
    __wasi_event_t event;
    __wasi_size_t total;

    for (__wasi_clockid_t clock = 0; clock < 2; clock++) {
        const uint64_t deadline = now(clock) + 20 * MILLISECOND;

        in[1] = after(7, clock, deadline, __WASI_SUBCLOCKFLAGS_SUBSCRIPTION_CLOCK_ABSTIME);
        event = only_event(in, 2);
        CHECK(event.userdata == 7 && event.error == 0 && now(clock) >= deadline);
        CHECK(only_event(in, 2).userdata == 7);
    }
    in[1] = when(5, __WASI_EVENTTYPE_FD_WRITE, 1);
    event = only_event(in, 2);
    CHECK(event.userdata == 5 && event.type == __WASI_EVENTTYPE_FD_WRITE && event.error == 0);
    in[1] = when(5, __WASI_EVENTTYPE_FD_READ, 99);
    CHECK(only_event(in, 2).error == EBADF);
    in[1] = when(5, __WASI_EVENTTYPE_FD_READ, 1);
    CHECK(only_event(in, 2).error == ENOTCAPABLE);
    in[1] = after(5, 9, 1, 0);
    CHECK(only_event(in, 2).error == EINVAL);
    in[1] = after(5, __WASI_CLOCKID_PROCESS_CPUTIME_ID, 1, 0);
    CHECK(only_event(in, 2).error == ENOTSUP);
    in[1] = when(5, 3, 1);
    CHECK(__wasi_poll_oneoff(in, &event, 2, &total) == EINVAL);
    CHECK(__wasi_poll_oneoff(in, &event, 0, &total) == EINVAL);
}

/* The test sends "abc" once it has read the line, and then ends the input. */
static void late_input(char **unused)
{
    struct pollfd input = {0, POLLIN, 0};
    char text[8];

    CHECK(poll(&input, 1, 10) == 0 && fcntl(0, F_SETFL, O_NONBLOCK) == 0);
    FAILS(read(0, text, sizeof(text)), EAGAIN);
    say("waiting");
    CHECK(only_event((__wasi_subscription_t[]){when(1, __WASI_EVENTTYPE_FD_READ, 0)}, 1)
              .fd_readwrite.nbytes == 3);
    CHECK(read(0, text, sizeof(text)) == 3);
    CHECK(poll(&input, 1, -1) == 1 && input.revents & POLLHUP && read(0, text, 1) == 0);
}

static void terminals(char **unused)
{
    printf("%d%d%d\n", isatty(0), isatty(1), isatty(2));
}

/* Pieces of many sizes, so that some are batched and some are not; then a trap. */
static void output(char **unused)
{
    static char piece[200000];

    for (size_t size = 1, turn = 0; size < sizeof(piece); size += size / 4 + 1, turn++) {
        memset(piece, 'a' + (int)(turn % 26), size);
        CHECK(write(1 + turn % 2, piece, size) == (ssize_t)size);
    }
    CHECK(write(1, "end", 3) == 3);
    __builtin_trap();
}

static void one_line(char **unused)
{
    say("line");
}

static void until_closed(char **unused)
{
    while (write(1, "y\n", 2) == 2)
        continue;
    CHECK(errno == EPIPE);
}

static void signals(char **unused)
{
    CHECK(proc_raise(0) == 0 && proc_raise(16) == 0);
    CHECK(proc_raise(18) == ENOTSUP && proc_raise(31) == EINVAL);
    proc_raise(15);
}

/* memory.copy and memory.fill, against plain loops, at every small size and overlap. */
static void bulk_memory(char **unused)
{
    static volatile uint8_t expected[320];
    static uint8_t found[320];

    for (size_t size = 0; size <= 200; size++) {
        for (size_t to = 0; to < 120; to += to < 30 || to > 90 ? 13 : 1) {
            const size_t from = 59;

            for (size_t i = 0; i < sizeof(found); i++)
                found[i] = expected[i] = (uint8_t)i;
            for (size_t i = 0; i < size; i++)
                expected[to + i] = (uint8_t)(from + i);
            memmove(found + to, found + from, size);
            CHECK(memcmp(found, (uint8_t *)expected, sizeof(found)) == 0);
            for (size_t i = 0; i < size; i++)
                expected[to + i] = 0xa5;
            memset(found + to, 0xa5, size);
            CHECK(memcmp(found, (uint8_t *)expected, sizeof(found)) == 0);
        }
    }
}

static void memory_limit(char **unused)
{
    while (__builtin_wasm_memory_grow(0, 1) != SIZE_MAX)
        continue;
    printf("%zu\n", __builtin_wasm_memory_size(0) * 65536);
    fflush(stdout);
    *(volatile uint8_t *)(__builtin_wasm_memory_size(0) * 65536) = 1;
}

static unsigned descend(unsigned depth)
{
    static unsigned (*volatile next)(unsigned) = descend;

    return next(depth + 1) ^ next(depth + 2);
}

static void recurse(char **unused)
{
    descend(0);
}

static void spin(char **unused)
{
    say("spinning");
    for (volatile int turn = 0;; turn ^= 1)
        continue;
}

static void spin_on_calls(char **unused)
{
    say("spinning");
    for (;;)
        steady();
}

static void sleep_long(char **unused)
{
    say("spinning");
    sleep(1000);
}

MAIN(CASE(descriptors), CASE(pointers), CASE(read_over_vectors), CASE(positions), CASE(clocks),
     CASE(waiting), CASE(late_input), CASE(terminals), CASE(output), CASE(one_line),
     CASE(until_closed), CASE(signals), CASE(bulk_memory), CASE(memory_limit), CASE(recurse),
     CASE(spin), CASE(spin_on_calls), CASE(sleep_long))
