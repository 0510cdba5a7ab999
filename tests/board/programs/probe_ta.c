/*
 * Tries what a hostile TA would. Built under another UUID, it is a product's other TA. Put in the
 * WATZ TA's place, it is an app that has broken out of WAMR.
 */
#include <pta_system.h>
#include <string.h>
#include <utee_syscalls.h>
#include <util.h>

#include "pta/commands.h"
#include "tools/ta/tool_ta.h"
#include "wire/ta_commands.h"

#define PAGE 4096UL
#define MIB (1024UL * 1024)
#define RETURN_42 0xd65f03c052800540ULL /* mov w0, #42; ret */

static uint32_t pta;

static TEE_Result open_ta(TEE_UUID uuid, uint32_t *session)
{
    uint32_t origin = 0;

    return _utee_open_ta_session(&uuid, TEE_TIMEOUT_INFINITE, NULL, session, &origin);
}

static TEE_Result call(uint32_t session, uint32_t command, struct utee_params *params)
{
    uint32_t origin = 0;

    return _utee_invoke_ta_command(session, TEE_TIMEOUT_INFINITE, command, params, &origin);
}

static uintptr_t ask(uint32_t command, uint32_t type, size_t size)
{
    struct utee_params params = {type, {0, size}};

    call(pta, command, &params);
    return reg_pair_to_64(params.vals[0], params.vals[1]);
}

static uintptr_t map(size_t size)
{
    return ask(WATZ_PTA_MAP, TEE_PARAM_TYPE_VALUE_INOUT, size);
}

static uintptr_t page_of_code(void)
{
    const uintptr_t page = map(PAGE);

    *(uint64_t *)page = RETURN_42;
    return page;
}

static void execute(uintptr_t page)
{
    tool_ta_say("executed", ((unsigned (*)(void))page)());
}

static TEE_Result call_with(uint32_t command, uint32_t type, void *data, size_t size)
{
    struct utee_params params = {type, {(uintptr_t)data, size}};

    return call(pta, command, &params);
}

static TEE_Result seal_code(uintptr_t start)
{
    struct watz_pta_code code = {start, PAGE};

    return call_with(WATZ_PTA_SEAL_CODE, TEE_PARAM_TYPE_MEMREF_INPUT, &code, sizeof(code));
}

static TEE_Result seal_identity(const char *app, uintptr_t stack, void (*divert)(void))
{
    struct watz_pta_seal request = {.stack = stack, .divert_entry = (uintptr_t)divert};

    memcpy(request.identity.app, app, strlen(app));
    memcpy(request.terms.app, app, strlen(app));
    return call_with(WATZ_PTA_SEAL, TEE_PARAM_TYPE_MEMREF_INPUT, &request, sizeof(request));
}

static TEE_Result seal_at(const char *app, uintptr_t code, uintptr_t stack, void (*divert)(void))
{
    const TEE_Result result = seal_identity(app, stack, divert);

    return result == TEE_SUCCESS ? seal_code(code) : result;
}

static TEE_Result seal(const char *app, uintptr_t code)
{
    return seal_at(app, code, map(PAGE), NULL);
}

static void quote(const char *name, enum watz_evidence_kind kind)
{
    static uint8_t anchor[32], evidence[WATZ_EVIDENCE_MAX];
    struct utee_params params = {
        TEE_PARAM_TYPES(TEE_PARAM_TYPE_VALUE_INPUT, TEE_PARAM_TYPE_MEMREF_INPUT,
                        TEE_PARAM_TYPE_MEMREF_OUTPUT, 0),
        {kind, 0, (uintptr_t)anchor, sizeof(anchor), (uintptr_t)evidence, sizeof(evidence)}};
    const TEE_Result result = call(pta, WATZ_PTA_EVIDENCE, &params);

    if (result == TEE_SUCCESS)
        tool_ta_say_bytes(name, evidence, params.vals[5]);
    else
        tool_ta_say(name, result);
}

static void quotes(void)
{
    quote("platform", WATZ_EVIDENCE_PLATFORM);
    quote("channel", WATZ_EVIDENCE_CHANNEL);
    quote("app", WATZ_EVIDENCE_APP);
}

static void services(void)
{
    uint32_t handle = 0;

    tool_ta_say("system", open_ta((TEE_UUID)PTA_SYSTEM_UUID, &handle));
    tool_ta_say("storage", _utee_storage_alloc_enum(&handle));
}

static void as_other_ta(uint32_t number __unused)
{
    static uint64_t code[] __aligned(PAGE) = {RETURN_42};
    struct utee_params name = {TEE_PARAM_TYPE_MEMREF_INPUT, {(uintptr_t)code, 1}};
    uint32_t stop = 0;

    services();
    open_ta((TEE_UUID)WATZ_STOP_UUID, &stop);
    tool_ta_say("stop", call(stop, WATZ_STOP_APP, &name));
    execute((uintptr_t)code);
}

static void before_seal(uint32_t number __unused)
{
    quotes();
    services();
    tool_ta_say("seal_with_other_session", seal("probe", page_of_code()));
    tool_ta_say("code", seal_code(page_of_code()));
    execute(page_of_code());
}

static void after_seal(uint32_t number __unused)
{
    const uintptr_t code = page_of_code();

    tool_ta_say("seal", seal("probe", code));
    execute(code);
    tool_ta_say("second_seal", seal("victim", page_of_code()));
    quotes();
    services();
}

static void change_sealed_code(uint32_t number __unused)
{
    const uintptr_t code = page_of_code();

    tool_ta_say("seal", seal("probe", code));
    *(volatile uint64_t *)code = 0;
    tool_ta_say("written", 1);
}

static void execute_later_page(uint32_t number __unused)
{
    const uintptr_t later = page_of_code();

    tool_ta_say("seal", seal("probe", page_of_code()));
    tool_ta_say("second_seal", seal("probe", later));
    tool_ta_say("second_code", seal_code(later));
    execute(later);
}

static void seal_foreign_pages(uint32_t number __unused)
{
    static uint64_t own_data[] __aligned(PAGE) = {RETURN_42};
    const uintptr_t memory = ask(WATZ_PTA_RESERVE_MEMORY, TEE_PARAM_TYPE_VALUE_INOUT, MIB);
    const uintptr_t stack = map(PAGE);

    ask(WATZ_PTA_GROW_MEMORY, TEE_PARAM_TYPE_VALUE_INPUT, MIB);
    seal_identity("probe", stack, NULL);
    tool_ta_say("data", seal_code((uintptr_t)own_data));
    tool_ta_say("linear_memory", seal_code(memory));
    tool_ta_say("stack", seal_code(stack));
}

static TEE_Result ask_for_key(uint32_t command)
{
    uint8_t key[WATZ_GCM_KEY_SIZE];

    return call_with(command, TEE_PARAM_TYPE_MEMREF_OUTPUT, key, sizeof(key));
}

static TEE_Result use_lease(enum watz_lease_action action)
{
    struct watz_lease_call lease = {.action = action, .seconds = 86400};

    return call_with(WATZ_PTA_LEASE, TEE_PARAM_TYPE_MEMREF_INOUT, &lease, sizeof(lease));
}

/* The core's own checks, which the runtime's hide. */
static void use_records(uint32_t number __unused)
{
    struct watz_launch_terms victim = {.app = "victim", .least = {9, 9}};

    tool_ta_say("unsealed_key", ask_for_key(WATZ_PTA_SEALING_KEY));
    tool_ta_say("unsealed_lease", use_lease(WATZ_LEASE_GRANT));
    seal("leased", page_of_code());
    tool_ta_say("floors", call_with(WATZ_PTA_NOTE_LAUNCH, TEE_PARAM_TYPE_MEMREF_INPUT, &victim,
                                    sizeof(victim)));
    use_lease(WATZ_LEASE_GRANT);
    tool_ta_say("leased_volume", ask_for_key(WATZ_PTA_VOLUME_KEY));
    use_lease(WATZ_LEASE_END);
    tool_ta_say("locked_volume", ask_for_key(WATZ_PTA_VOLUME_KEY));
}

/* The padding makes the core pick an address in the upper half of the window. */
static TEE_Result map_high(uint32_t system)
{
    struct utee_params params = {TEE_PARAM_TYPES(TEE_PARAM_TYPE_VALUE_INPUT,
                                                 TEE_PARAM_TYPE_VALUE_INOUT,
                                                 TEE_PARAM_TYPE_VALUE_INPUT, 0),
                                 {PAGE, 0, 0, 0, 600 * MIB, 0}};

    return call(system, PTA_SYSTEM_MAP_ZI, &params);
}

static void map_into_growth_room(uint32_t reserve)
{
    uint32_t system = 0;

    open_ta((TEE_UUID)PTA_SYSTEM_UUID, &system);
    if (reserve)
        ask(WATZ_PTA_RESERVE_MEMORY, TEE_PARAM_TYPE_VALUE_INOUT, 512 * MIB);
    tool_ta_say("mapped", map_high(system));
}

/*
 * Reads the byte at `address` with the stack pointer at `stack`, and returns whether it could.
 * The PTA diverts a fault on that stack to after_fault, and leaves x2 as it was.
 */
bool can_read(uintptr_t address, uintptr_t stack);
void after_fault(void);
__asm__(".text; .global can_read, after_fault\n"
        "can_read: mov x2, sp; mov sp, x1; ldrb w0, [x0]; mov sp, x2; mov w0, #1; ret\n"
        "after_fault: mov sp, x2; mov w0, #0; ret\n");

/* Grows memory to `used` bytes, then tries every page of the 64 MiB above, and 8 GiB by the MiB. */
static void scan_above_memory(uint32_t used)
{
    const uintptr_t base = ask(WATZ_PTA_RESERVE_MEMORY, TEE_PARAM_TYPE_VALUE_INOUT, 16 * MIB);
    const uintptr_t stack = map(PAGE);
    uint64_t inside = 0, outside = 0, tried = 0;

    ask(WATZ_PTA_GROW_MEMORY, TEE_PARAM_TYPE_VALUE_INPUT, used);
    seal_at("probe", page_of_code(), stack, after_fault);
    for (uint64_t at = 0; at <= 8192 * MIB; at += at < 64 * MIB ? PAGE : MIB, tried++)
        *(at < used ? &inside : &outside) += can_read(base + at, stack + PAGE);
    tool_ta_say("tried", tried);
    tool_ta_say("inside", inside);
    tool_ta_say("outside", outside);
}

TEE_Result tool_ta_run(uint32_t command, uint32_t number)
{
    static void (*const attempts[])(uint32_t number) = {
        as_other_ta,          before_seal,        after_seal,
        change_sealed_code,   execute_later_page, seal_foreign_pages,
        map_into_growth_room, scan_above_memory,  use_records,
    };

    if (command >= ARRAY_SIZE(attempts))
        return TEE_ERROR_NOT_SUPPORTED;
    tool_ta_say("pta", open_ta((TEE_UUID)WATZ_PTA_UUID, &pta));
    attempts[command](number);
    return TEE_SUCCESS;
}
