#include "pta/instance.h"

#include <arm.h>
#include <atomic.h>
#include <kernel/spinlock.h>
#include <kernel/user_ta.h>
#include <malloc.h>
#include <mm/mobj.h>
#include <string.h>
#include <tee_syscall_numbers.h>

#include "pta/address_space.h"
#include "pta/floors.h"
#include "pta/lease.h"

static LIST_HEAD(, watz_instance) sealed_instances = LIST_HEAD_INITIALIZER(sealed_instances);
static unsigned int sealed_instances_lock = SPINLOCK_UNLOCK;

static struct watz_instance *to_instance(struct user_mode_supervisor *supervisor)
{
    return container_of(supervisor, struct watz_instance, supervisor);
}

/*
 * A sealed instance keeps cryptography and its session with this PTA. It loses trusted storage,
 * the console, and new sessions, which would lead to per-UUID keys and to executable pages.
 */
static bool allows_scall(struct user_mode_supervisor *supervisor, size_t number)
{
    if (!to_instance(supervisor)->sealed)
        return true;

    switch (number) {
    case TEE_SCN_RETURN:
    case TEE_SCN_PANIC:
    case TEE_SCN_INVOKE_TA_COMMAND:
    case TEE_SCN_CHECK_ACCESS_RIGHTS:
    case TEE_SCN_CRYP_OBJ_GENERATE_KEY:
        return true;
    default:
        return number >= TEE_SCN_CRYP_STATE_ALLOC && number <= TEE_SCN_ASYMM_VERIFY;
    }
}

static vaddr_t divert(struct user_mode_supervisor *supervisor, enum user_mode_event event,
                      vaddr_t stack_pointer)
{
    struct watz_instance *instance = to_instance(supervisor);

    static_assert(USER_MODE_EVENT_FAULT == WATZ_PTA_DIVERTED_BY_FAULT);

    if (!instance->sealed || stack_pointer < instance->stack_start ||
        stack_pointer > instance->stack_end)
        return 0;
    if (event == USER_MODE_EVENT_FAULT || atomic_load_uint(&instance->stop_requested))
        return instance->divert_entry;
    if (event == USER_MODE_EVENT_PREEMPTED && watz_lease_is_overrun(instance))
        return instance->lease_entry;
    return 0;
}

static void release(struct user_mode_supervisor *supervisor)
{
    struct watz_instance *instance = to_instance(supervisor);

    if (instance->sealed) {
        watz_records_lock();

        const uint32_t exceptions = cpu_spin_lock_xsave(&sealed_instances_lock);
        LIST_REMOVE(instance, sealed_link);
        cpu_spin_unlock_xrestore(&sealed_instances_lock, exceptions);
        watz_records_unlock();
    }
    watz_space_wipe_ta_data(instance);
    mobj_put(instance->memory);
    free(instance);
}

uint64_t watz_clock_ns(void)
{
    const uint64_t ticks = barrier_read_counter_timer();
    const uint64_t hertz = read_cntfrq();

    static_assert(USER_MODE_SCN_CLOCK == WATZ_PTA_CLOCK_CALL);

    return ticks / hertz * WATZ_NANOSECONDS + ticks % hertz * WATZ_NANOSECONDS / hertz;
}

struct watz_instance *watz_instance_of(struct user_mode_ctx *context)
{
    if (!context->supervisor) {
        struct watz_instance *instance = calloc(1, sizeof(*instance));

        if (!instance)
            return NULL;
        instance->supervisor =
            (struct user_mode_supervisor){allows_scall, divert, release, watz_clock_ns};
        instance->context = context;
        context->supervisor = &instance->supervisor;
    }
    return to_instance(context->supervisor);
}

/* The list changes only under both locks, so either is enough to read it. */
struct watz_instance *watz_instance_named(const char *app)
{
    struct watz_instance *instance = NULL;

    LIST_FOREACH (instance, &sealed_instances, sealed_link)
        if (strcmp(instance->identity.app, app) == 0)
            return instance;
    return NULL;
}

/* A session that is already open would outlive the ban on opening them. */
static bool has_other_sessions(struct user_mode_ctx *context)
{
    const struct ts_ctx *this_pta = ts_get_current_session()->ctx;
    struct tee_ta_session *session = NULL;

    TAILQ_FOREACH (session, &to_user_ta_ctx(context->ts_ctx)->open_sessions, link)
        if (session->ts_sess.ctx != this_pta)
            return true;
    return false;
}

TEE_Result watz_instance_seal(struct watz_instance *instance, const struct watz_pta_seal *seal)
{
    const struct vm_region *stack = watz_space_find(instance, seal->stack);

    if (instance->sealed)
        return TEE_ERROR_BAD_STATE;
    if (!stack || memcmp(seal->identity.app, seal->terms.app, sizeof(seal->terms.app)) != 0)
        return TEE_ERROR_BAD_PARAMETERS;
    if (has_other_sessions(instance->context))
        return TEE_ERROR_ACCESS_DENIED;

    /* This checks the name too. */
    const TEE_Result result = watz_floors_raise(&seal->terms);
    if (result != TEE_SUCCESS)
        return result;
    if (watz_instance_named(seal->identity.app))
        return TEE_ERROR_BUSY;

    instance->identity = seal->identity;
    instance->version = seal->terms.own.version;
    /* The hole below the stack counts, so that running into it is a trap too. */
    instance->stack_start = stack->va - WATZ_SPACE_HOLE;
    instance->stack_end = stack->va + stack->size;
    instance->divert_entry = seal->divert_entry;
    instance->lease_entry = seal->lease_entry;
    instance->sealed = true;

    const uint32_t exceptions = cpu_spin_lock_xsave(&sealed_instances_lock);
    LIST_INSERT_HEAD(&sealed_instances, instance, sealed_link);
    cpu_spin_unlock_xrestore(&sealed_instances_lock, exceptions);
    return TEE_SUCCESS;
}

/* A step of its own, as a confidential release's code is known only after it has attested. */
TEE_Result watz_instance_seal_code(struct watz_instance *instance, const struct watz_pta_code *code)
{
    const struct vm_region *pages = watz_space_find(instance, code->start);

    if (!instance->sealed || instance->has_code)
        return TEE_ERROR_BAD_STATE;
    if (!pages || pages->va + pages->size == instance->stack_end || code->size > pages->size)
        return TEE_ERROR_BAD_PARAMETERS;
    instance->has_code = true;
    return watz_space_make_executable(instance, code->start, code->size);
}

bool watz_instance_has_record(const struct watz_instance *instance)
{
    return instance->sealed && watz_is_name(watz_identity_app(&instance->identity));
}

bool watz_instance_request_stop(const char *app)
{
    const uint32_t exceptions = cpu_spin_lock_xsave(&sealed_instances_lock);
    struct watz_instance *instance = watz_instance_named(app);

    if (instance)
        atomic_store_uint(&instance->stop_requested, 1);
    cpu_spin_unlock_xrestore(&sealed_instances_lock, exceptions);
    return instance != NULL;
}
