#include "runtime/door.h"

#include "runtime/app.h"
#include "runtime/backtrace.h"
#include "runtime/clock.h"
#include "runtime/engine.h"
#include "runtime/lease.h"
#include "runtime/port.h"

#define CAUSE_MAX 200U

static enum {
    NOT_STARTED,
    WAITING,
    ENDED
} state;
static struct watz_door_message message;
static size_t longest_reply;
/* In shared memory, and mapped only until the next request. */
static struct watz_door_output *output;
static uint32_t output_size;

uint8_t *watz_door_payload(void)
{
    return message.payload;
}

watz_code watz_door_call(struct watz_door_header request, size_t reply_max,
                         struct watz_bytes *reply)
{
    if (!WATZ_DOOR_IS_STORAGE(request.type))
        watz_lease_keep(request.length);
    message.header = request;
    longest_reply = reply_max < WATZ_DOOR_PAYLOAD_MAX ? reply_max : WATZ_DOOR_PAYLOAD_MAX;
    state = WAITING;
    watz_running_pause();
    watz_port_leave_app();
    watz_running_resume();

    /* Outside storage requests the volume is between two operations, and so can be committed. */
    if (message.header.value == WATZ_STOPPED && !WATZ_DOOR_IS_STORAGE(request.type))
        watz_engine_exit(WATZ_STOPPED, 0, "");
    if (reply)
        *reply = WATZ_BYTES(message.payload, message.header.length);
    return (watz_code)message.header.value;
}

uint8_t *watz_door_output_begin(uint32_t stream, size_t size)
{
    const uint32_t head = stream << WATZ_DOOR_RECORD_SIZE_BITS | (uint32_t)size;
    uint8_t *record = output->records + output_size;

    if (sizeof(head) + size > WATZ_DOOR_OUTPUT_SIZE - output_size ||
        __atomic_load_n(&output->failed, __ATOMIC_RELAXED) >> stream & 1)
        return NULL;
    memcpy(record, &head, sizeof(head));
    output_size += (uint32_t)(sizeof(head) + size);
    return record + sizeof(head);
}

void watz_door_output_end(void)
{
    __atomic_store_n(&output->size, output_size, __ATOMIC_RELEASE);
}

void watz_door_exit(watz_code code, uint32_t status, const char *cause)
{
    const bool is_withheld = code == WATZ_TRAPPED && watz_app()->manifest.confidential;

    if (is_withheld)
        cause = "a confidential release does not tell why";

    uint32_t length = (uint32_t)strnlen(cause, CAUSE_MAX);

    memmove(message.payload, cause, length);
    if (code == WATZ_TRAPPED && !is_withheld) {
        message.payload[length++] = '\0';
        length += (uint32_t)watz_backtrace_write(message.payload + length);
    }
    message.header = (struct watz_door_header){WATZ_DOOR_EXIT, code, status, length};
    state = ENDED;
    for (;;)
        watz_port_leave_app();
}

/* Codes below WATZ_MALFORMED describe the app's own call, which is not for Linux to judge. */
static watz_code code_from_linux(uint32_t value)
{
    const bool is_its_to_give = value == WATZ_OK || value == WATZ_UNREACHABLE ||
                                (value >= WATZ_MALFORMED && value <= UINT16_MAX);

    return is_its_to_give ? (watz_code)value : WATZ_FAILED;
}

static void take_reply(const struct watz_door_message *shared)
{
    /* Linux can still write to the shared buffer, so check our own copy. */
    const struct watz_door_header reply = *(const volatile struct watz_door_header *)shared;
    struct watz_door_header *request = &message.header;
    const bool fits = reply.type == request->type && reply.handle == request->handle &&
                      reply.length <= longest_reply;

    request->value = fits ? code_from_linux(reply.value) : WATZ_MALFORMED;
    request->length = request->value == WATZ_OK ? reply.length : 0;
    memcpy(message.payload, shared->payload, request->length);
}

void watz_door_resume(struct watz_door_shared *shared)
{
    if (state == WAITING)
        take_reply(&shared->message);
    output = &shared->output;
    output_size = 0;
    if (state != ENDED)
        watz_port_enter_app();
    memcpy(&shared->message, &message, sizeof(message.header) + message.header.length);
}
