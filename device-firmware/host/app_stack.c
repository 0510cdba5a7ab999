/* The app's own stack, and the faults that end the app. */
#include "host/device.h"
#include "host/port.h"
#include "runtime/backtrace.h"
#include "runtime/door.h"
#include "runtime/engine.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <ucontext.h>

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#else
#define __sanitizer_start_switch_fiber(...) (void)0
#define __sanitizer_finish_switch_fiber(...) (void)0
#define __asan_unpoison_memory_region(...) (void)0
#endif

/* Below what the app may use: the C library's calls are deeper here than in a TA. */
#define SPARE_STACK (256UL * 1024)
#define GUARD_SIZE (64UL * 1024)

static ucontext_t outside, app;
static uint8_t *stack;
static size_t whole_stack_size;
static struct watz_bytes app_code;
static _Atomic watz_code stopped; /* why, once it is to stop */
static void (*entry)(void);

/* AddressSanitizer has to be told of each switch. */
static struct {
    const void *start;
    size_t size;
} outer_stack __attribute__((unused));

static void begin(void)
{
    __sanitizer_finish_switch_fiber(NULL, &outer_stack.start, &outer_stack.size);
    entry();
}

static void prepare(void (*function)(void))
{
    app.uc_stack = (stack_t){.ss_sp = stack, .ss_size = whole_stack_size};
    app.uc_link = NULL;
    makecontext(&app, function, 0);
}

static void on_diverted(void)
{
    if (stopped)
        watz_door_exit(stopped, 0, "");
    watz_engine_exit(WATZ_TRAPPED, 0, "out of bounds memory access");
}

static struct watz_place place_of(const mcontext_t *registers)
{
#if defined(__x86_64__)
    return (struct watz_place){registers->gregs[REG_RIP], registers->gregs[REG_RSP], 0};
#else
    return (struct watz_place){registers->pc, registers->sp, registers->regs[30]};
#endif
}

/* A fault anywhere else is a defect of ours, and kills the process when it comes again. */
static void on_fault(int number, siginfo_t *fault, void *context)
{
    const struct watz_place place = place_of(&((ucontext_t *)context)->uc_mcontext);

    if (place.instruction - (uintptr_t)app_code.data >= app_code.size ||
        !(stopped || watz_host_is_guarded(fault->si_addr))) {
        signal(number, SIG_DFL);
        return;
    }
    /* After this, the app's frames are never used again. */
    __asan_unpoison_memory_region(stack, whole_stack_size);
    watz_backtrace_take(&place);
    app.uc_sigmask = ((ucontext_t *)context)->uc_sigmask;
    prepare(on_diverted);
    setcontext(&app);
}

static bool catch_faults(void)
{
    static uint8_t handler_stack[64 * 1024];
    const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    stack_t present;

    /* A sanitizer has a stack of its own there, which it frees when the thread ends. */
    if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof(handler_stack)}, NULL);
    return sigaction(SIGSEGV, &action, NULL) == 0;
}

watz_code watz_port_seal(const struct watz_identity *identity,
                         const struct watz_launch_terms *terms, size_t stack_size,
                         void (*app_main)(void))
{
    uint8_t *pages = watz_port_map(GUARD_SIZE + SPARE_STACK + stack_size);

    if (!pages)
        return WATZ_OUT_OF_MEMORY;

    watz_code result;
    if ((result = watz_port_note_launch(terms)) != WATZ_OK ||
        (result = watz_host_set_identity(identity)) != WATZ_OK)
        return result;
    if (mprotect(pages, GUARD_SIZE, PROT_NONE) < 0 || !catch_faults() || getcontext(&app) < 0)
        return WATZ_FAILED;
    stack = pages + GUARD_SIZE;
    whole_stack_size = SPARE_STACK + stack_size;
    entry = app_main;
    prepare(begin);
    return WATZ_OK;
}

watz_code watz_port_seal_code(struct watz_bytes code)
{
    __builtin___clear_cache((char *)code.data, (char *)code.data + code.size);
    app_code = code;
    return mprotect((void *)code.data, code.size, PROT_READ | PROT_EXEC) < 0 ? WATZ_FAILED
                                                                             : WATZ_OK;
}

/* The app faults at its next instruction, and so never while a host call is half done. */
void watz_host_stop_app(watz_code reason)
{
    stopped = reason;
    mprotect((void *)app_code.data, app_code.size, PROT_READ);
}

/* Not swapcontext(), about which AddressSanitizer warns on the app's standard error. */
static void switch_to(const ucontext_t *to, ucontext_t *from)
{
    volatile bool is_back = false;

    getcontext(from);
    if (!is_back) {
        is_back = true;
        setcontext(to);
    }
}

void watz_port_enter_app(void)
{
    void *frames __attribute__((unused)) = NULL;

    __sanitizer_start_switch_fiber(&frames, stack, whole_stack_size);
    switch_to(&app, &outside);
    __sanitizer_finish_switch_fiber(frames, NULL, NULL);
}

void watz_port_leave_app(void)
{
    void *frames __attribute__((unused)) = NULL;

    __sanitizer_start_switch_fiber(&frames, outer_stack.start, outer_stack.size);
    switch_to(&outside, &app);
    __sanitizer_finish_switch_fiber(frames, &outer_stack.start, &outer_stack.size);
}

uint8_t *watz_port_stack_start(void)
{
    return stack + SPARE_STACK;
}

uint8_t *watz_port_stack_end(void)
{
    return stack + whole_stack_size;
}
