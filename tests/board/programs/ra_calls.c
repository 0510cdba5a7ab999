/* Misuses each WASI-RA call, and prints the results. */
#include <stdio.h>
#include <wasi_ra.h>

#define SAY(name, call) printf("%s=%d\n", name, (int)(call))
#define OUTSIDE ((void *)0xfffffff0)

static uint8_t anchor[WASI_RA_ANCHOR_SIZE], key[WASI_RA_KEY_COORDINATE_SIZE], buffer[64];

static int32_t shake(wasi_ra_context *context)
{
    return wasi_ra_net_handshake("", NULL, 0, NULL, 0, anchor, sizeof(anchor), context);
}

static void bad_arguments(void)
{
    uint8_t *end = (uint8_t *)(__builtin_wasm_memory_size(0) * 65536);
    uint32_t handle;

    SAY("anchor_outside", wasi_ra_collect_quote(end - 31, 32, &handle));
    SAY("handle_outside", wasi_ra_collect_quote(anchor, 32, (void *)(end - 3)));
    SAY("anchor_short", wasi_ra_collect_quote(anchor, 7, &handle));
    SAY("anchor_long", wasi_ra_collect_quote(anchor, 65, &handle));
    SAY("host_outside", wasi_ra_net_handshake(OUTSIDE, NULL, 0, NULL, 0, anchor, 32, &handle));
    SAY("key_outside", wasi_ra_net_handshake("", OUTSIDE, 32, key, 32, anchor, 32, &handle));
    SAY("half_a_key", wasi_ra_net_handshake("", key, 32, NULL, 0, anchor, 32, &handle));
    SAY("key_off_curve", wasi_ra_net_handshake("", key, 32, key, 32, anchor, 32, &handle));
    SAY("anchor_size", wasi_ra_net_handshake("", NULL, 0, NULL, 0, anchor, 16, &handle));
    SAY("no_such_context", wasi_ra_net_dispose(0));
    SAY("no_such_quote", wasi_ra_dispose_quote(77));
}

static void out_of_turn(void)
{
    wasi_ra_context context = 0;
    wasi_ra_quote quote = 0;
    uint32_t size = sizeof(buffer);

    shake(&context);
    wasi_ra_collect_quote(anchor, sizeof(anchor), &quote);
    SAY("receive_before_send", wasi_ra_net_receive_data(context, buffer, &size));
    SAY("send_unknown_quote", wasi_ra_net_send_quote(context, context));
    SAY("send", wasi_ra_net_send_quote(context, quote));
    SAY("send_again", wasi_ra_net_send_quote(context, quote));
    size = sizeof(buffer);
    SAY("buffer_outside", wasi_ra_net_receive_data(context, OUTSIDE, &size));
    size = 2;
    SAY("short_buffer", wasi_ra_net_receive_data(context, buffer, &size));
    SAY("needed", size);
    SAY("receive", wasi_ra_net_receive_data(context, buffer, &size));
    SAY("receive_again", wasi_ra_net_receive_data(context, buffer, &size));
    SAY("dispose_by_other_name", wasi_ra_net_dispose_quote(quote));
    SAY("dispose_quote_again", wasi_ra_dispose_quote(quote));
    SAY("dispose", wasi_ra_net_dispose(context));
    SAY("dispose_again", wasi_ra_net_dispose(context));
}

int main(void)
{
    uint32_t handle;

    bad_arguments();
    out_of_turn();
    for (int i = 0; i < 4; i++)
        if (shake(&handle) || wasi_ra_collect_quote(anchor, sizeof(anchor), &handle))
            return 1;
    SAY("fifth_context", shake(&handle));
    SAY("fifth_quote", wasi_ra_collect_quote(anchor, sizeof(anchor), &handle));
    return 0;
}
