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
#include "pta/key_list_floor.h"

#define NANOSECONDS 1000000000ULL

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
    return 0;
}

static void release(struct user_mode_supervisor *supervisor)
{
    struct watz_instance *instance = to_instance(supervisor);

    if (instance->sealed) {
        const uint32_t exceptions = cpu_spin_lock_xsave(&sealed_instances_lock);

        LIST_REMOVE(instance, sealed_link);
        cpu_spin_unlock_xrestore(&sealed_instances_lock, exceptions);
    }
    watz_space_wipe_ta_data(instance);
    mobj_put(instance->memory);
    free(instance);
}

static uint64_t read_clock(void)
{
    const uint64_t ticks = barrier_read_counter_timer();
    const uint64_t hertz = read_cntfrq();

    static_assert(USER_MODE_SCN_CLOCK == WATZ_PTA_CLOCK_CALL);

    return ticks / hertz * NANOSECONDS + ticks % hertz * NANOSECONDS / hertz;
}

struct watz_instance *watz_instance_of(struct user_mode_ctx *context)
{
    if (!context->supervisor) {
        struct watz_instance *instance = calloc(1, sizeof(*instance));

        if (!instance)
            return NULL;
        instance->supervisor =
            (struct user_mode_supervisor){allows_scall, divert, release, read_clock};
        instance->context = context;
        context->supervisor = &instance->supervisor;
    }
    return to_instance(context->supervisor);
}

static struct watz_instance *find_locked(const char *app)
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
    const struct vm_region *code = watz_space_find(instance, seal->code);
    const char *app = seal->identity.app;

    if (instance->sealed)
        return TEE_ERROR_BAD_STATE;
    if (!stack || !code || stack == code || seal->code_size > code->size ||
        strnlen(app, sizeof(seal->identity.app)) == sizeof(seal->identity.app))
        return TEE_ERROR_BAD_PARAMETERS;
    if (has_other_sessions(instance->context))
        return TEE_ERROR_ACCESS_DENIED;

    const TEE_Result result = watz_key_list_floor_raise(seal->key_list_serial);
    if (result != TEE_SUCCESS)
        return result;

    instance->identity = seal->identity;
    /* The hole below the stack counts, so that running into it is a trap too. */
    instance->stack_start = stack->va - WATZ_SPACE_HOLE;
    instance->stack_end = stack->va + stack->size;
    instance->divert_entry = seal->divert_entry;

    const uint32_t exceptions = cpu_spin_lock_xsave(&sealed_instances_lock);
    if (!find_locked(app)) {
        LIST_INSERT_HEAD(&sealed_instances, instance, sealed_link);
        instance->sealed = true;
    }
    cpu_spin_unlock_xrestore(&sealed_instances_lock, exceptions);
    if (!instance->sealed)
        return TEE_ERROR_BUSY;

    /* Last, so that no failure leaves executable pages with an instance that has no identity. */
    return watz_space_make_executable(instance, seal->code, seal->code_size);
}

bool watz_instance_request_stop(const char *app)
{
    const uint32_t exceptions = cpu_spin_lock_xsave(&sealed_instances_lock);
    struct watz_instance *instance = find_locked(app);

    if (instance)
        atomic_store_uint(&instance->stop_requested, 1);
    cpu_spin_unlock_xrestore(&sealed_instances_lock, exceptions);
    return instance != NULL;
}
