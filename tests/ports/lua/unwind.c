/*
 * Non-local exits without Wasm exceptions. After Binaryen's Asyncify pass, every function returns
 * at once from a call during which unwinding began. The two functions here, which start and stop
 * it, are left as they are. Asyncify saves the frames' locals for a rewind that never comes.
 */
#include <setjmp.h>
#include <stddef.h>

#define ASYNCIFY(name) __attribute__((import_module("asyncify"), import_name(#name)))

struct saved_frames {
    char *next;
    char *end;
};

ASYNCIFY(start_unwind) void start_unwind(struct saved_frames *frames);
ASYNCIFY(stop_unwind) void stop_unwind(void);

/* Lua allows 200 nested C calls, and each saves under 1 KiB. Running out of room traps. */
static char room[512 * 1024];
static struct saved_frames frames;
static void *thrown_to;

void unwind_throw(void *target)
{
    thrown_to = target;
    frames = (struct saved_frames){room, room + sizeof(room)};
    start_unwind(&frames);
}

void *unwind_catch(void (*function)(struct lua_State *, void *), struct lua_State *state,
                   void *argument)
{
    function(state, argument);

    /* Unwound functions leave the C stack pointer low. Having a frame, this one puts it back. */
    void *volatile caught = thrown_to;
    if (caught) {
        thrown_to = NULL;
        stop_unwind();
    }
    return caught;
}
