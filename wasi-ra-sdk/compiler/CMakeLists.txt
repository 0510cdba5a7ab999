cmake_minimum_required(VERSION 3.22)
project(watz-aotc C CXX)

set(WAMR_DIR "" CACHE PATH "WAMR's core folder, with our patches")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(LLVM_CONFIG llvm-config-19 REQUIRED)
execute_process(COMMAND ${LLVM_CONFIG} --includedir OUTPUT_VARIABLE LLVM_INCLUDE_DIR
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${LLVM_CONFIG} --link-shared --libfiles OUTPUT_VARIABLE LLVM_LIBRARY
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

set(IWASM ${WAMR_DIR}/iwasm)
set(SHARED ${WAMR_DIR}/shared)
file(GLOB GENERATOR ${IWASM}/compilation/*.c ${IWASM}/compilation/simd/*.c)
file(GLOB ALLOCATOR ${SHARED}/mem-alloc/*.c ${SHARED}/mem-alloc/ems/*.c)
file(GLOB UTILITIES ${SHARED}/utils/*.c)
file(GLOB LLVM_GLUE ${IWASM}/compilation/*.cpp)

# Not optimised, since a compilation spends its time inside LLVM. The runtime's files are here only
# because the generator's JIT mode, which is never on, takes the addresses of their helpers.
add_library(wamr STATIC
  ${GENERATOR} ${LLVM_GLUE}
  ${IWASM}/aot/aot_intrinsic.c
  ${IWASM}/aot/aot_runtime.c
  ${IWASM}/common/arch/invokeNative_general.c
  ${IWASM}/common/wasm_c_api.c
  ${IWASM}/common/wasm_exec_env.c
  ${IWASM}/common/wasm_loader_common.c
  ${IWASM}/common/wasm_memory.c
  ${IWASM}/common/wasm_native.c
  ${IWASM}/common/wasm_runtime_common.c
  ${IWASM}/interpreter/wasm_interp_classic.c
  ${IWASM}/interpreter/wasm_loader.c
  ${IWASM}/interpreter/wasm_runtime.c
  ${SHARED}/platform/common/posix/posix_malloc.c
  ${SHARED}/platform/common/posix/posix_memmap.c
  ${SHARED}/platform/common/posix/posix_thread.c
  ${SHARED}/platform/common/posix/posix_time.c
  ${SHARED}/platform/linux/platform_init.c
  ${ALLOCATOR} ${UTILITIES})
target_include_directories(wamr SYSTEM PUBLIC
  ${IWASM}/include ${IWASM}/aot ${IWASM}/common ${IWASM}/compilation ${IWASM}/interpreter
  ${SHARED}/mem-alloc ${SHARED}/platform/include ${SHARED}/platform/linux ${SHARED}/utils
  ${LLVM_INCLUDE_DIR})
# A Wasm feature that is not listed here is one that WAMR's loader refuses.
target_compile_definitions(wamr PUBLIC
  _GNU_SOURCE BH_PLATFORM_LINUX BH_MALLOC=wasm_runtime_malloc BH_FREE=wasm_runtime_free
  BH_VPRINTF=discard_log
  WASM_ENABLE_WAMR_COMPILER=1 WASM_ENABLE_AOT=1 WASM_ENABLE_INTERP=1
  WASM_HAVE_MREMAP=1 WASM_DISABLE_HW_BOUND_CHECK=1
  WASM_ENABLE_SIMD=1 WASM_ENABLE_BULK_MEMORY=1 WASM_ENABLE_BULK_MEMORY_OPT=1
  WASM_ENABLE_REF_TYPES=1 WASM_ENABLE_CALL_INDIRECT_OVERLONG=1 WASM_ENABLE_SHRUNK_MEMORY=0)
target_compile_options(wamr PRIVATE -w -ffunction-sections -fdata-sections
  $<$<COMPILE_LANGUAGE:CXX>:-std=c++17 -fno-rtti -fno-exceptions>)
target_link_libraries(wamr PUBLIC ${LLVM_LIBRARY} m)

# LLVM's C++ headers are most of the build, so files that can share them do.
set_target_properties(wamr PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
list(FILTER LLVM_GLUE EXCLUDE REGEX aot_orc_extra2)
set_source_files_properties(${LLVM_GLUE} PROPERTIES UNITY_GROUP glue)

add_executable(watz-aotc main.c compile.c confine.c features.c refuse.c stack_map.cpp
  stack_report.c tuning.c)
target_include_directories(watz-aotc PRIVATE ../../device-firmware)
target_compile_options(watz-aotc PRIVATE -Wall -Wextra -Werror
  $<$<COMPILE_LANGUAGE:C>:-std=gnu11 -O1> $<$<COMPILE_LANGUAGE:CXX>:-std=c++17 -fno-exceptions>)
target_link_options(watz-aotc PRIVATE -fuse-ld=lld -Wl,--gc-sections -Wl,--wrap=fopen)
target_link_libraries(watz-aotc PRIVATE wamr)
