/* The import module `watz`. watz.h in the SDK documents it. */
#include "runtime/channel.h"
#include "runtime/door.h"
#include "runtime/linear_memory.h"
#include "runtime/publish.h"
#include "runtime/secrets.h"
#include "runtime/wasi/wasi.h"
#include "runtime/wasi_ra.h"

static watz_code watz_verified_time(WATZ_CALLER, uint32_t time_at)
{
    uint8_t *out = watz_app_bytes(time_at, sizeof(uint64_t));
    uint64_t nanoseconds = 0;

    if (!out)
        return WATZ_BAD_POINTER;

    const watz_code code = watz_channel_ask_time(&nanoseconds);
    watz_store64(out, nanoseconds);
    return code;
}

static watz_code watz_health(WATZ_CALLER, uint32_t is_healthy)
{
    const struct watz_door_header request = {WATZ_DOOR_HEALTH, 0, is_healthy != 0, 0};

    return watz_door_call(request, 0, NULL) == WATZ_OK ? WATZ_OK : WATZ_FAILED;
}

#define CALL(name, signature) WATZ_IMPORT(#name, watz_##name, signature)

static NativeSymbol symbols[] = {
    CALL(publish, "(ii)i"),       CALL(verified_time, "(i)i"),
    CALL(connect, "(iiii)i"),     CALL(listen, "(iii)i"),
    CALL(secret_close, "(i)i"),   CALL(secret_open, "(iii)i"),
    CALL(secret_read, "(iiii)i"), WATZ_IMPORT("stream_open", watz_named_stream_open, "(iiii)i"),
    CALL(health, "(i)i"),         CALL(secret_version, "(iii)i"),
    CALL(quote_read, "(iiii)i"),
};

const struct watz_imports watz_own_imports = WATZ_IMPORTS("watz", symbols);
