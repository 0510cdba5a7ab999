/* The runtime's side of the door. Nothing else in the runtime touches memory that Linux shares. */
#ifndef WATZ_RUNTIME_DOOR_H
#define WATZ_RUNTIME_DOOR_H

#include "watz_codes.h"
#include "wire/bytes.h"
#include "wire/door.h"

/* Where a request's payload is built. It has WATZ_DOOR_PAYLOAD_MAX bytes, and holds the reply too.
 */
uint8_t *watz_door_payload(void);

/* Suspends the app until Linux answers. A reply of over `reply_max` bytes is WATZ_MALFORMED. */
watz_code watz_door_call(struct watz_door_header request, size_t reply_max,
                         struct watz_bytes *reply);

/*
 * Where to put `size` bytes of standard output or error with no request; NULL if they need one.
 * Linux can change that memory, so never read it. Nothing else may come between these two calls.
 */
uint8_t *watz_door_output_begin(uint32_t stream, size_t size);
void watz_door_output_end(void);

/* Ends the app for good, from anywhere on its stack. `cause` leaves the secure world. */
_Noreturn void watz_door_exit(watz_code code, uint32_t status, const char *cause);

/* From outside the app: takes the reply from `shared`, runs the app, and leaves its next request.
 */
void watz_door_resume(struct watz_door_shared *shared);

#endif
