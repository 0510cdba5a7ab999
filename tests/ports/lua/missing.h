/* The parts of ISO C that Lua uses and wasi-libc lacks. */
#ifndef LUA_WASI_MISSING_H
#define LUA_WASI_MISSING_H

#define L_tmpnam 32

/* There is no shell. */
#define l_system(command) ((command) == NULL ? 0 : -1)

#endif
