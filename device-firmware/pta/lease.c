#include "pta/lease.h"

TEE_Result watz_lease_serve(const char *app, struct watz_lease_call *call)
{
    struct watz_instance *instance = watz_instance_named(app);
    struct watz_meter meter = instance ? instance->meter : (struct watz_meter){0};
    struct watz_record record;
    TEE_Result result = watz_record_read(app, &record);

    if (result != TEE_SUCCESS)
        return result;
    watz_lease_apply(&record.lease, &meter, call, watz_clock_ns());
    /* The instance gets its time only once the record has lost it. */
    if ((result = watz_record_write(&record)) == TEE_SUCCESS && instance) {
        instance->meter.started = meter.started;
        __atomic_store_n(&instance->meter.paid_until, meter.paid_until, __ATOMIC_RELAXED);
    }
    return result;
}

/* The grace counts from when it is first seen, as the whole board may have been held up. */
bool watz_lease_is_overrun(struct watz_instance *instance)
{
    const uint64_t paid_until = __atomic_load_n(&instance->meter.paid_until, __ATOMIC_RELAXED);

    if (!paid_until)
        return false;

    const uint64_t now = watz_clock_ns();
    if (instance->overdue_since <= paid_until)
        instance->overdue_since = now;
    return now > paid_until && now - instance->overdue_since > WATZ_LEASE_GRACE;
}
