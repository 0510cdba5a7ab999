/* agent/tee.h with no secure world: the runtime is in this process, which runs one app. */
#include "agent/tee.h"

#include "door/clock.h"
#include "host/device.h"
#include "host/port.h"
#include "host/record.h"
#include "runtime/app.h"
#include "runtime/door.h"

#include <stdio.h>
#include <unistd.h>

const char *tee_problem(void)
{
    return watz_host_device() ? "" : "WATZ_HOST_DEVICE names no folder with a device's keys";
}

watz_code tee_identify(struct board *board)
{
    const watz_code code = watz_port_keys(board->attestation_key, board->fleet_root);

    snprintf(board->target, sizeof(board->target), "%s", watz_port_target);
    board->secure_memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return code == WATZ_OK ? watz_device_id(board->attestation_key, board->id) : code;
}

watz_code tee_platform_evidence(const uint8_t anchor[WATZ_DIGEST_SIZE],
                                uint8_t evidence[WATZ_EVIDENCE_MAX], size_t *size)
{
    return watz_port_evidence(WATZ_EVIDENCE_PLATFORM, WATZ_BYTES(anchor, WATZ_DIGEST_SIZE),
                              evidence, size);
}

/* An instance ends with its process here, so a signal is the way to stop another's. */
watz_code tee_stop_app(struct watz_bytes name, bool *found)
{
    (void)name;
    *found = false;
    return WATZ_TEE_UNAVAILABLE;
}

/* As with a start, a process has one attempt. */
watz_code tee_note_launch(struct watz_bytes key_list, struct watz_bytes launch)
{
    return watz_app_note_launch(key_list, launch);
}

watz_code tee_end_lease(struct watz_bytes name, bool *was_leased)
{
    struct watz_lease_call call = {.action = WATZ_LEASE_END};
    char app[WATZ_NAME_MAX + 1];

    snprintf(app, sizeof(app), "%.*s", (int)name.size, (const char *)name.data);

    const watz_code code = watz_host_lease(app, &call);
    *was_leased = call.margin;
    return code;
}

watz_code tee_start(struct tee *tee, const struct app_files *files)
{
    static struct watz_door_shared door;
    const struct watz_start start = {files->key_list, files->launch, files->bundle,
                                     watz_wall_clock_now_ns(), files->attest};

    /* The developer's machine is not the agent's to divide. */
    *tee = (struct tee){.door = &door, .cpu = WATZ_WHOLE_CPU};
    return watz_app_start(&start);
}

watz_code tee_resume(struct tee *tee)
{
    watz_door_resume(tee->door);
    return WATZ_OK;
}

void tee_interrupt(struct tee *tee)
{
    (void)tee;
    watz_host_stop_app(WATZ_STOPPED);
}

void tee_keep_lease(struct tee *tee)
{
    struct watz_lease_call call = {.action = WATZ_LEASE_PAY};

    (void)tee;
    watz_port_lease(&call);
    if (watz_host_lease_is_overrun())
        watz_host_stop_app(WATZ_LEASE_EXPIRED);
}

void tee_close(struct tee *tee)
{
    (void)tee;
}
