/* What the core knows of one instance of the WATZ TA. It lives as long as the TA's context. */
#ifndef WATZ_PTA_INSTANCE_H
#define WATZ_PTA_INSTANCE_H

#include <kernel/user_mode_ctx.h>
#include <kernel/user_mode_supervisor.h>
#include <sys/queue.h>

#include "pta/record.h"

struct watz_instance {
    struct user_mode_supervisor supervisor;
    struct user_mode_ctx *context;
    /* Linear memory, once reserved; its base is the context's address ceiling. */
    struct mobj *memory;

    /* The seal sets these for good. */
    bool sealed;
    struct watz_identity identity;
    uint64_t version;
    vaddr_t stack_start;
    vaddr_t stack_end;
    vaddr_t divert_entry;
    vaddr_t lease_entry;
    LIST_ENTRY(watz_instance) sealed_link;

    bool has_code;
    unsigned int stop_requested;
    struct watz_meter meter; /* changes only while the records are locked */
    uint64_t overdue_since;
};

/* Returns the context's instance, making it at first use; NULL without memory. */
struct watz_instance *watz_instance_of(struct user_mode_ctx *context);

/* Lock the records for these two. An instance cannot go away while they are locked. */
TEE_Result watz_instance_seal(struct watz_instance *instance, const struct watz_pta_seal *seal);
struct watz_instance *watz_instance_named(const char *app);

TEE_Result watz_instance_seal_code(struct watz_instance *instance,
                                   const struct watz_pta_code *code);

/* Sealed, and not as an app of `watz run`. */
bool watz_instance_has_record(const struct watz_instance *instance);

/* Since the board started. */
uint64_t watz_clock_ns(void);

/* Returns false if no instance has that name. */
bool watz_instance_request_stop(const char *app);

#endif
