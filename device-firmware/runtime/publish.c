#include "runtime/publish.h"

#include "runtime/app.h"
#include "runtime/door.h"
#include "runtime/linear_memory.h"
#include "runtime/port.h"
#include "wire/publication.h"

static struct watz_publisher publisher;
static uint8_t evidence[WATZ_EVIDENCE_MAX];
static size_t evidence_size;

/* One key and one signature serve the whole run. */
static watz_code prepare(void)
{
    if (evidence_size)
        return WATZ_OK;

    const watz_code code = watz_publisher_open(&publisher, watz_app()->keys.publish.points[0]);
    if (code != WATZ_OK)
        return code;
    return watz_port_evidence(WATZ_EVIDENCE_PUBLISHER,
                              WATZ_BYTES(publisher.anchor, WATZ_DIGEST_SIZE), evidence,
                              &evidence_size);
}

watz_code watz_publish(WATZ_CALLER, uint32_t data_at, uint32_t size)
{
    const struct watz_bytes data = {watz_app_bytes(data_at, size), size};
    size_t length = 0;
    watz_code code;

    if (!data.data)
        return WATZ_BAD_POINTER;
    if ((code = prepare()) != WATZ_OK ||
        (code = watz_publisher_write(&publisher, WATZ_BYTES(evidence, evidence_size), data,
                                     watz_door_payload(), &length)) != WATZ_OK)
        return code;

    const struct watz_door_header request = {WATZ_DOOR_PUBLISH, 0, 0, (uint32_t)length};
    code = watz_door_call(request, 0, NULL);
    return code == WATZ_OK || code == WATZ_QUEUE_FULL ? code : WATZ_FAILED;
}
