/* Limits the process that serves an app. A function that fails has set errno. */
#ifndef WATZ_AGENT_CONFINE_H
#define WATZ_AGENT_CONFINE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/*
 * Moves the process to a cgroup under `parent` that gets `percent` of one CPU. Linux charges it
 * for its time in the secure world too. Returns a descriptor for the next call, or -1.
 */
int confine_cpu(const char *parent, const char *app, uint32_t percent);

/* So that an app with a small share is as quick to stop as any. */
void confine_lift_cpu_limit(int limit);

/* Becomes that user and group for good, with `other_group` unless 0. Call it before starting
 * threads. */
bool confine_user(uid_t user, gid_t other_group);

/* Lets the board's own work go before this thread's. */
void confine_priority(void);

#endif
