/* The app's own stack: the seal that binds it, switching to it, and being diverted on it. */
#include "runtime/backtrace.h"
#include "runtime/door.h"
#include "runtime/engine.h"
#include "runtime/port.h"
#include "ta/pta_client.h"

/* What a call must preserve, in the order of switch_stack.S. */
struct saved_registers {
    uint64_t general[11];
    void (*resume_at)(void);
    uint8_t *stack_pointer;
    uint64_t floating_point_control;
    uint64_t floating_point[8];
};

void watz_switch_stack(struct saved_registers *from, const struct saved_registers *to);
void watz_divert_entry(void);
void watz_before_diverted(uint64_t event, uintptr_t instruction, uintptr_t stack_pointer,
                          uintptr_t link);
_Noreturn void watz_on_diverted(uint64_t event);

/* Within what compiled code leaves free for host calls. */
#define SCRATCH_STACK 4096U

uint8_t *watz_app_stack_end, *watz_scratch_stack_end;
static uint8_t *stack;
static struct saved_registers ta, app;

void watz_before_diverted(uint64_t event, uintptr_t instruction, uintptr_t stack_pointer,
                          uintptr_t link)
{
    if (event == WATZ_PTA_DIVERTED_BY_FAULT)
        watz_backtrace_take(&(struct watz_place){instruction, stack_pointer, link});
}

void watz_on_diverted(uint64_t event)
{
    /* Compiled code checks its stack and its calls, so only a memory access is left to fault. */
    if (event == WATZ_PTA_DIVERTED_BY_FAULT)
        watz_engine_exit(WATZ_TRAPPED, 0, "out of bounds memory access");
    watz_door_exit(WATZ_STOPPED, 0, "");
}

/* The core continues here, below the app's frames. */
static _Noreturn void on_lease_overrun(void)
{
    watz_door_exit(WATZ_LEASE_EXPIRED, 0, "");
}

watz_code watz_port_seal(const struct watz_identity *identity,
                         const struct watz_launch_terms *terms, size_t stack_size,
                         void (*app_main)(void))
{
    stack = watz_port_map(stack_size);

    struct watz_pta_seal seal = {
        .identity = *identity,
        .terms = *terms,
        .stack = (uintptr_t)stack,
        .divert_entry = (uintptr_t)watz_divert_entry,
        .lease_entry = (uintptr_t)on_lease_overrun,
    };

    if (!stack)
        return WATZ_OUT_OF_MEMORY;
    watz_app_stack_end = stack + stack_size;
    watz_scratch_stack_end = stack + SCRATCH_STACK;
    app = (struct saved_registers){.resume_at = app_main, .stack_pointer = watz_app_stack_end};
    return watz_pta_tell(WATZ_PTA_SEAL, &seal, sizeof(seal));
}

void watz_port_enter_app(void)
{
    watz_switch_stack(&ta, &app);
}

void watz_port_leave_app(void)
{
    watz_switch_stack(&app, &ta);
}

uint8_t *watz_port_stack_start(void)
{
    return stack;
}

uint8_t *watz_port_stack_end(void)
{
    return watz_app_stack_end;
}
