#include "host/record.h"

#include "host/device.h"
#include "runtime/port.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

/* Within one sector, so a power cut leaves the old one or the new one. */
struct content {
    uint8_t key[WATZ_GCM_KEY_SIZE];
    struct watz_volume_record volume;
    struct watz_floors floors;
    struct watz_lease lease;
};

struct record {
    int file; /* locked */
    bool is_new;
    struct content stored, now;
};

/* The record's lock guards the first. */
static struct watz_meter meter;
static _Atomic uint64_t paid_until;
static uint64_t own_version;

static bool open_record(const char *app, struct record *record)
{
    char name[WATZ_NAME_MAX + sizeof(".record")];

    *record = (struct record){0};
    if (!app || !watz_is_name(watz_text(app)) || !watz_host_device())
        return false;
    snprintf(name, sizeof(name), "%s.record", app);
    record->file = openat(watz_host_device()->folder, name, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (record->file < 0)
        return false;

    const ssize_t size = flock(record->file, LOCK_EX) == 0
                             ? pread(record->file, &record->stored, sizeof(record->stored), 0)
                             : -1;
    record->now = record->stored;
    record->is_new = size == 0;
    if (record->is_new ? watz_random(record->now.key, WATZ_GCM_KEY_SIZE) == WATZ_OK
                       : size == sizeof(record->stored))
        return true;
    close(record->file);
    return false;
}

/* Stores what has changed, and passes `code` on unless that fails. */
static watz_code close_record(const struct record *record, watz_code code)
{
    const bool is_stored =
        memcmp(&record->now, &record->stored, sizeof(record->now)) == 0 ||
        (pwrite(record->file, &record->now, sizeof(record->now), 0) == sizeof(record->now) &&
         fdatasync(record->file) == 0 &&
         (!record->is_new || fsync(watz_host_device()->folder) == 0));

    close(record->file);
    return is_stored ? code : WATZ_FAILED;
}

static const char *own_name(void)
{
    return watz_host_identity() ? watz_host_identity()->app : NULL;
}

watz_code watz_port_note_launch(const struct watz_launch_terms *terms)
{
    struct record record;

    own_version = terms->own.version;
    if (!watz_is_name(watz_text(terms->app)))
        return WATZ_OK;
    if (!open_record(terms->app, &record))
        return WATZ_FAILED;
    return close_record(&record, watz_floors_apply(&record.now.floors, terms));
}

watz_code watz_host_lease(const char *app, struct watz_lease_call *call)
{
    struct record record;

    if (!open_record(app, &record))
        return WATZ_FAILED;
    watz_lease_apply(&record.now.lease, &meter, call, watz_port_monotonic_ns());
    paid_until = meter.paid_until;
    return close_record(&record, WATZ_OK);
}

bool watz_host_lease_is_overrun(void)
{
    const uint64_t until = paid_until;

    return until && watz_port_monotonic_ns() > until + WATZ_LEASE_GRACE;
}

watz_code watz_port_lease(struct watz_lease_call *call)
{
    return watz_host_lease(own_name(), call);
}

watz_code watz_port_volume_key(uint8_t key[WATZ_GCM_KEY_SIZE])
{
    struct record record;

    if (!open_record(own_name(), &record))
        return WATZ_FAILED;

    const bool is_locked = own_version < record.now.floors.version ||
                           (record.now.lease.length && paid_until <= watz_port_monotonic_ns());
    memcpy(key, record.now.key, WATZ_GCM_KEY_SIZE);
    return close_record(&record, is_locked ? WATZ_FAILED : WATZ_OK);
}

watz_code watz_port_sealing_key(uint8_t key[WATZ_GCM_KEY_SIZE])
{
    struct record record;

    if (!open_record(own_name(), &record))
        return WATZ_FAILED;

    const struct watz_bytes parts[] = {{record.now.key, WATZ_GCM_KEY_SIZE},
                                       {watz_host_identity()->release, WATZ_DIGEST_SIZE}};
    uint8_t digest[WATZ_DIGEST_SIZE] = {0};
    const watz_code code = watz_sha256(parts, 2, digest);

    memcpy(key, digest, WATZ_GCM_KEY_SIZE);
    return close_record(&record, code);
}

watz_code watz_port_read_record(struct watz_volume_record *volume)
{
    struct record record;

    if (!open_record(own_name(), &record))
        return WATZ_FAILED;
    *volume = record.now.volume;
    return close_record(&record, WATZ_OK);
}

watz_code watz_port_write_record(const struct watz_volume_record *volume)
{
    struct record record;

    if (!open_record(own_name(), &record))
        return WATZ_FAILED;
    if (volume->generation < record.now.volume.generation)
        return close_record(&record, WATZ_FAILED);
    if (volume->generation > record.now.volume.generation)
        record.now.lease = (struct watz_lease){0};
    record.now.volume = *volume;
    return close_record(&record, WATZ_OK);
}
