/* What the runtime needs from its surroundings, beside wire/crypto.h. One app lives in one port. */
#ifndef WATZ_RUNTIME_PORT_H
#define WATZ_RUNTIME_PORT_H

#include "wire/evidence.h"
#include "wire/standing.h"

/* The target that a bundle must name. */
extern const char watz_port_target[];

watz_code watz_port_keys(uint8_t attestation[WATZ_POINT_SIZE], uint8_t fleet_root[WATZ_POINT_SIZE]);

uint64_t watz_port_monotonic_ns(void);

/* As realloc(), with NULL for a new block. */
void *watz_port_reallocate(void *block, size_t size);
void watz_port_free(void *block);

/* Zeroed, writable pages, or NULL. */
void *watz_port_map(size_t size);
void watz_port_unmap(void *pages, size_t size);

/* The base of an empty linear memory, or NULL. Whatever it has not grown over faults, for 8 GiB. */
uint8_t *watz_port_reserve_memory(size_t limit);
bool watz_port_grow_memory(size_t size);

/* Raises the floors, and refuses a launch that lies below one. Before the seal. */
watz_code watz_port_note_launch(const struct watz_launch_terms *terms);

/*
 * Does that too, records the identity for good, and prepares to run `app_main` on a stack of its
 * own. `app_main` must not return.
 */
watz_code watz_port_seal(const struct watz_identity *identity,
                         const struct watz_launch_terms *terms, size_t stack_size,
                         void (*app_main)(void));

/* After the seal, once: makes the code, which starts a mapping, read-and-execute. */
watz_code watz_port_seal_code(struct watz_bytes code);

watz_code watz_port_evidence(enum watz_evidence_kind kind, struct watz_bytes anchor,
                             uint8_t evidence[WATZ_EVIDENCE_MAX], size_t *size);

/*
 * Switch to the app's stack and back; each returns when the other is called. On a fault or a stop
 * in between, the port calls watz_engine_exit() or watz_door_exit() on the app's stack.
 */
void watz_port_enter_app(void);
void watz_port_leave_app(void);

/* The lowest address of the app's stack, and the one past its highest. */
uint8_t *watz_port_stack_start(void);
uint8_t *watz_port_stack_end(void);

#endif
