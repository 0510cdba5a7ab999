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

    /* A copy of the app's record, once it has been read. */
    bool has_record;
    struct watz_record record;

    /* The rest is set by the seal, and then only `stop_requested` changes. */
    bool sealed;
    struct watz_identity identity;
    vaddr_t stack_start;
    vaddr_t stack_end;
    vaddr_t divert_entry;
    unsigned int stop_requested;
    LIST_ENTRY(watz_instance) sealed_link;
};

/* Returns the context's instance, making it at first use; NULL without memory. */
struct watz_instance *watz_instance_of(struct user_mode_ctx *context);

TEE_Result watz_instance_seal(struct watz_instance *instance, const struct watz_pta_seal *seal);

/* Returns false if no instance has that name. */
bool watz_instance_request_stop(const char *app);

#endif
