/*
 * What WATZ adds to WASI: secrets by name, sockets and named input streams, which reach only what
 * watz.toml names; and publishing, health, quotes and a verified time. The imports are in module
 * `watz`, with i32 arguments and results. Most apps need only watz_secret_fetch().
 *
 * Sockets and streams pass through Linux, so root on the board can read and forge them. Use TLS or
 * signatures, with keys that came as a secret.
 */
#ifndef WATZ_H
#define WATZ_H

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "wasi_ra.h"
#include "watz_codes.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __wasm__
#define WATZ_IMPORT(name) __attribute__((import_module("watz"), import_name(#name)))
#else
#define WATZ_IMPORT(name)
#endif

#define WATZ_QUOTE_MAX 1024

/* A whole secret. */
typedef struct {
    uint8_t *bytes; /* followed by a NUL, so that a secret that is text is a C string */
    size_t size;
    uint32_t version;
} watz_secret_data;

/* A secret that is being received. */
typedef struct {
    uint32_t handle;
    uint32_t version;
    uint64_t size; /* in bytes, as the verifier sealed it */
} watz_secret;

/* The ABI. The first three return a WASI error number, and the rest a code of watz_codes.h. */
WATZ_IMPORT(connect)
int32_t watz_abi_connect(const char *address, uint32_t size, uint32_t flags, int32_t *fd);
WATZ_IMPORT(listen) int32_t watz_abi_listen(const char *address, uint32_t size, int32_t *fd);
WATZ_IMPORT(stream_open)
int32_t watz_abi_stream_open(const char *name, uint32_t size, uint32_t flags, int32_t *fd);
WATZ_IMPORT(secret_open)
int32_t watz_abi_secret_open(const char *name, uint32_t size, watz_secret *secret);
WATZ_IMPORT(secret_read)
int32_t watz_abi_secret_read(uint32_t handle, void *buffer, uint32_t capacity, uint32_t *size);
WATZ_IMPORT(secret_close) int32_t watz_abi_secret_close(uint32_t handle);
WATZ_IMPORT(secret_version)
int32_t watz_abi_secret_version(const char *name, uint32_t size, uint32_t *version);
WATZ_IMPORT(quote_read)
int32_t watz_abi_quote_read(wasi_ra_quote quote, void *buffer, uint32_t capacity, uint32_t *size);
WATZ_IMPORT(publish) int32_t watz_abi_publish(const void *data, uint32_t size);
WATZ_IMPORT(health) int32_t watz_abi_health(int32_t is_healthy);
WATZ_IMPORT(verified_time) int32_t watz_abi_verified_time(uint64_t *nanoseconds);

static inline int watz_descriptor_or_errno(int32_t error, const int32_t *fd)
{
    if (error)
        errno = error;
    return error ? -1 : *fd;
}

/*
 * The next three return a descriptor, or -1 with `errno`: ENOTCAPABLE if watz.toml lacks that very
 * text, and EMFILE past 125 sockets and streams. `flags` is 0 or O_NONBLOCK. Use the descriptor
 * with read(), write(), recv(), send(), accept(), shutdown(), poll(), fcntl() and close().
 */

/*
 * Connects to one of `connect`, such as "tcp://example.com:443" or "udp://192.0.2.1:514". A name
 * that is not found is EHOSTUNREACH. With O_NONBLOCK it waits only for the name: poll for writing,
 * and a failure to connect is then the result of the first read or write.
 */
static inline int watz_connect(const char *address, int flags)
{
    int32_t fd = -1;

    return watz_descriptor_or_errno(
        watz_abi_connect(address, (uint32_t)strlen(address), (uint32_t)flags, &fd), &fd);
}

/*
 * The socket for one of `listen`. They are open from the start, in order from descriptor 4; one
 * that was closed is opened again. A UDP one sends to the sender of the last datagram it received.
 */
static inline int watz_listen(const char *address)
{
    int32_t fd = -1;

    return watz_descriptor_or_errno(watz_abi_listen(address, (uint32_t)strlen(address), &fd), &fd);
}

/*
 * Opens one of `streams` for reading; ENODEV if the board does not bind it. A FIFO waits for its
 * first writer and ends after its last; open it again to wait for the next.
 */
static inline int watz_stream_open(const char *name, int flags)
{
    int32_t fd = -1;

    return watz_descriptor_or_errno(
        watz_abi_stream_open(name, (uint32_t)strlen(name), (uint32_t)flags, &fd), &fd);
}

/*
 * Attests to the fleet's verifier and asks for one of `secrets`. Returns WATZ_OK, or a refusal
 * such as WATZ_SECRET_NOT_GRANTED. Open secrets and WASI-RA contexts are limited to 4 together.
 */
static inline watz_code watz_secret_open(const char *name, watz_secret *secret)
{
    return (watz_code)watz_abi_secret_open(name, (uint32_t)strlen(name), secret);
}

/*
 * Reads the next bytes, each of them authenticated. WATZ_OK with a size of 0 means that the whole
 * secret has come. A stream that is cut or changed gives an error, then and at every later read:
 * do not act on a secret before its end. A capacity of 64 KiB is the quickest.
 */
static inline watz_code watz_secret_read(const watz_secret *secret, void *buffer, uint32_t capacity,
                                         uint32_t *size)
{
    return (watz_code)watz_abi_secret_read(secret->handle, buffer, capacity, size);
}

/* Forgets the keys and whatever was not read. */
static inline watz_code watz_secret_close(const watz_secret *secret)
{
    return (watz_code)watz_abi_secret_close(secret->handle);
}

/* Wipes and frees what watz_secret_fetch() gave. It is safe after a failure, and twice. */
static inline void watz_secret_free(watz_secret_data *data)
{
    if (data->bytes)
        memset(data->bytes, 0, data->size);
    /* Or the compiler would drop the wipe, as nothing reads it. */
    __asm__ volatile("" : : "r"(data->bytes) : "memory");
    free(data->bytes);
    memset(data, 0, sizeof(*data));
}

/*
 * Attests, and receives the whole of one of `secrets` into memory from malloc(). On a failure, such
 * as WATZ_SECRET_NOT_GRANTED, or WATZ_OUT_OF_MEMORY if `memory` has no room, `*data` is all zeros.
 */
static inline watz_code watz_secret_fetch(const char *name, watz_secret_data *data)
{
    watz_secret secret;
    watz_code code = watz_secret_open(name, &secret);

    memset(data, 0, sizeof(*data));
    if (code != WATZ_OK)
        return code;
    data->version = secret.version;
    data->bytes = (uint8_t *)malloc((size_t)secret.size + 1);
    if (!data->bytes)
        code = WATZ_OUT_OF_MEMORY;
    while (code == WATZ_OK && data->size < secret.size) {
        uint32_t size = 0;

        code = watz_secret_read(&secret, data->bytes + data->size,
                                (uint32_t)(secret.size - data->size), &size);
        data->size += size;
    }
    watz_secret_close(&secret);
    if (code == WATZ_OK)
        data->bytes[data->size] = '\0';
    else
        watz_secret_free(data);
    return code;
}

/*
 * Attests as watz_secret_open() does, but learns only which version it would get. That takes a few
 * kilobytes of traffic, whatever the secret's size, so it is the way to look for a new one.
 */
static inline watz_code watz_secret_version(const char *name, uint32_t *version)
{
    return (watz_code)watz_abi_secret_version(name, (uint32_t)strlen(name), version);
}

/*
 * Writes signed evidence of this app on this board, for a peer to pass to the verifier's
 * POST /v1/verify. The anchor, of 8 to 64 bytes, starts with the peer's nonce. Such evidence
 * releases no secret. With a capacity below WATZ_QUOTE_MAX, the result may be WATZ_SHORT_BUFFER.
 */
static inline watz_code watz_quote(const void *anchor, uint32_t anchor_size, void *buffer,
                                   uint32_t capacity, uint32_t *size)
{
    wasi_ra_quote quote;
    int32_t code = wasi_ra_collect_quote((const uint8_t *)anchor, anchor_size, &quote);

    if (code == WATZ_OK) {
        code = watz_abi_quote_read(quote, buffer, capacity, size);
        wasi_ra_dispose_quote(quote);
    }
    return (watz_code)code;
}

/*
 * Sends up to 16 KiB to the app's readers, sealed so that root can neither read nor forge it. It
 * returns once the message is queued on the board, online or not. With 1,024 waiting, the result is
 * WATZ_QUEUE_FULL.
 */
static inline watz_code watz_publish(const void *data, uint32_t size)
{
    return (watz_code)watz_abi_publish(data, size);
}

/*
 * Tells the agent whether the app works. With `interval` under [health] in watz.toml, call it at
 * least that often. Silence, or a false value, fails the launch: a new one is rolled back, and a
 * confirmed one is restarted.
 */
static inline watz_code watz_health(int is_healthy)
{
    return (watz_code)watz_abi_health(is_healthy);
}

/*
 * Asks the fleet's verifier for the time, in nanoseconds since 1970. Root can delay the answer but
 * not forge or replay it, so it is now at least that late. The wall clock has only Linux's word.
 */
static inline watz_code watz_verified_time(uint64_t *nanoseconds)
{
    return (watz_code)watz_abi_verified_time(nanoseconds);
}

#ifdef __cplusplus
}
#endif

#endif
