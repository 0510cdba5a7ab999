/*
 * Stands in for wasi-libc's, which needs Wasm exceptions. Lua includes it just before it looks for
 * the three `luai` names, which are its way to replace setjmp and longjmp.
 */
#ifndef LUA_WASI_SETJMP_H
#define LUA_WASI_SETJMP_H

struct lua_State;

/* Calls the function. Returns NULL if that returns, or the target that it gave unwind_throw. */
void *unwind_catch(void (*function)(struct lua_State *, void *), struct lua_State *state,
                   void *argument);
void unwind_throw(void *target);

#define luai_jmpbuf char
#define LUAI_THROW(L, target) unwind_throw(target)
/* The only body that Lua passes is `(*f)(L, ud);`. */
#define LUAI_TRY(L, target, body)                                                                  \
    do {                                                                                           \
        void *caught = unwind_catch(f, L, ud);                                                     \
        if (caught && caught != (target))                                                          \
            unwind_throw(caught);                                                                  \
    } while (0)

#endif
