/* The calls on descriptors, clocks and the process. Pointers are offsets into linear memory. */
#ifndef WATZ_RUNTIME_WASI_H
#define WATZ_RUNTIME_WASI_H

#include "runtime/wasi/descriptor.h"

/* process.c */
wasi_errno wasi_args_sizes_get(WATZ_CALLER, uint32_t count_at, uint32_t size_at);
wasi_errno wasi_args_get(WATZ_CALLER, uint32_t pointers_at, uint32_t text_at);
wasi_errno wasi_environ_sizes_get(WATZ_CALLER, uint32_t count_at, uint32_t size_at);
wasi_errno wasi_environ_get(WATZ_CALLER, uint32_t pointers_at, uint32_t text_at);
wasi_errno wasi_random_get(WATZ_CALLER, uint32_t buffer_at, uint32_t size);
_Noreturn void wasi_proc_exit(WATZ_CALLER, uint32_t status);
wasi_errno wasi_proc_raise(WATZ_CALLER, uint32_t signal);
wasi_errno wasi_sched_yield(WATZ_CALLER);

/* clocks.c */
wasi_errno wasi_clock_res_get(WATZ_CALLER, uint32_t clock, uint32_t resolution_at);
wasi_errno wasi_clock_time_get(WATZ_CALLER, uint32_t clock, uint64_t precision, uint32_t time_at);

/* descriptor.c */
wasi_errno wasi_fd_close(WATZ_CALLER, uint32_t fd);
wasi_errno wasi_fd_renumber(WATZ_CALLER, uint32_t fd, uint32_t new_fd);
wasi_errno wasi_fd_fdstat_get(WATZ_CALLER, uint32_t fd, uint32_t status_at);
wasi_errno wasi_fd_fdstat_set_flags(WATZ_CALLER, uint32_t fd, uint32_t flags);
wasi_errno wasi_fd_fdstat_set_rights(WATZ_CALLER, uint32_t fd, wasi_rights rights,
                                     wasi_rights inherited);
wasi_errno wasi_fd_prestat_get(WATZ_CALLER, uint32_t fd, uint32_t status_at);
wasi_errno wasi_fd_prestat_dir_name(WATZ_CALLER, uint32_t fd, uint32_t name_at, uint32_t capacity);

/* transfer.c */
wasi_errno wasi_fd_read(WATZ_CALLER, uint32_t fd, uint32_t list_at, uint32_t count,
                        uint32_t count_at);
wasi_errno wasi_fd_write(WATZ_CALLER, uint32_t fd, uint32_t list_at, uint32_t count,
                         uint32_t count_at);
wasi_errno wasi_fd_pread(WATZ_CALLER, uint32_t fd, uint32_t list_at, uint32_t count,
                         uint64_t offset, uint32_t count_at);
wasi_errno wasi_fd_pwrite(WATZ_CALLER, uint32_t fd, uint32_t list_at, uint32_t count,
                          uint64_t offset, uint32_t count_at);
wasi_errno wasi_fd_seek(WATZ_CALLER, uint32_t fd, int64_t distance, uint32_t whence,
                        uint32_t position_at);
wasi_errno wasi_fd_tell(WATZ_CALLER, uint32_t fd, uint32_t position_at);

/* metadata.c */
wasi_errno watz_descriptor_stat(struct watz_descriptor *descriptor, struct wasi_filestat *status);
wasi_errno wasi_fd_filestat_get(WATZ_CALLER, uint32_t fd, uint32_t status_at);
wasi_errno wasi_fd_filestat_set_size(WATZ_CALLER, uint32_t fd, uint64_t size);
wasi_errno wasi_fd_filestat_set_times(WATZ_CALLER, uint32_t fd, uint64_t accessed,
                                      uint64_t modified, uint32_t flags);
wasi_errno wasi_fd_sync(WATZ_CALLER, uint32_t fd);
wasi_errno wasi_fd_advise(WATZ_CALLER, uint32_t fd, uint64_t offset, uint64_t size,
                          uint32_t advice);
wasi_errno wasi_fd_allocate(WATZ_CALLER, uint32_t fd, uint64_t offset, uint64_t size);
wasi_errno wasi_fd_readdir(WATZ_CALLER, uint32_t fd, uint32_t buffer_at, uint32_t capacity,
                           uint64_t cookie, uint32_t used_at);

/* streams.c */
void watz_streams_start(void);
wasi_errno watz_named_stream_open(WATZ_CALLER, uint32_t name_at, uint32_t name_size, uint32_t flags,
                                  uint32_t fd_at);

/* sockets.c */
void watz_listeners_start(void);
wasi_errno watz_listen(WATZ_CALLER, uint32_t address_at, uint32_t address_size, uint32_t fd_at);
wasi_errno watz_connect(WATZ_CALLER, uint32_t address_at, uint32_t address_size, uint32_t flags,
                        uint32_t fd_at);
wasi_errno wasi_sock_accept(WATZ_CALLER, uint32_t fd, uint32_t flags, uint32_t fd_at);
wasi_errno wasi_sock_recv(WATZ_CALLER, uint32_t fd, uint32_t list_at, uint32_t count,
                          uint32_t flags, uint32_t size_at, uint32_t flags_at);
wasi_errno wasi_sock_send(WATZ_CALLER, uint32_t fd, uint32_t list_at, uint32_t count,
                          uint32_t flags, uint32_t size_at);
wasi_errno wasi_sock_shutdown(WATZ_CALLER, uint32_t fd, uint32_t directions);

/* poll.c */
wasi_errno wasi_poll_oneoff(WATZ_CALLER, uint32_t in_at, uint32_t out_at, uint32_t count,
                            uint32_t total_at);

#endif
