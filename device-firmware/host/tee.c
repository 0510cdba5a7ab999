/* agent/tee.h with no secure world: the runtime is in this process, which runs one app. */
#include "agent/tee.h"

#include "door/clock.h"
#include "host/device.h"
#include "host/port.h"
#include "runtime/app.h"
#include "runtime/door.h"

const char *tee_problem(void)
{
    return watz_host_device() ? "" : "WATZ_HOST_DEVICE names no folder with a device's keys";
}

watz_code tee_identify(struct board *board)
{
    const watz_code code = watz_port_keys(board->attestation_key, board->fleet_root);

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

watz_code tee_start(struct tee *tee, const struct app_files *files)
{
    static struct watz_door_shared door;
    const struct watz_start start = {files->key_list, files->launch, files->bundle,
                                     watz_wall_clock_now_ns()};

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
    watz_host_stop_app();
}

void tee_close(struct tee *tee)
{
    (void)tee;
}
