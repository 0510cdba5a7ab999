# Builds for the board's Linux against WATZ_SYSROOT, a Debian arm64 tree.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_SYSROOT ${WATZ_SYSROOT})
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES WATZ_SYSROOT)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)

# Debian's cross compiler looks in the host's cross libc first, even with a sysroot.
# GUEST_CC in linux.mk has the same flags.
set(_headers ${WATZ_SYSROOT}/usr/include)
set(_libraries ${WATZ_SYSROOT}/usr/lib/aarch64-linux-gnu)
set(CMAKE_C_FLAGS_INIT "-isystem ${_headers}/aarch64-linux-gnu -isystem ${_headers}")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-B${_libraries} -L${_libraries} -Wl,-rpath-link,${_libraries}")
