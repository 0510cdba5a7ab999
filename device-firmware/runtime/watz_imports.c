/* The import module `watz`. watz.h in the SDK documents it. */
#include "runtime/secrets.h"
#include "runtime/wasi/wasi.h"

#define CALL(name, signature) WATZ_IMPORT(#name, watz_##name, signature)

static NativeSymbol symbols[] = {
    CALL(connect, "(iiii)i"),     CALL(listen, "(iii)i"),
    CALL(secret_close, "(i)i"),   CALL(secret_open, "(iii)i"),
    CALL(secret_read, "(iiii)i"), WATZ_IMPORT("stream_open", watz_named_stream_open, "(iiii)i"),
};

const struct watz_imports watz_own_imports = WATZ_IMPORTS("watz", symbols);
