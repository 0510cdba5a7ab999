# Builds an existing CMake project for WATZ: cmake --toolchain THIS_FILE -B build
# The variable WATZ_WASI_SDK, in the environment, names a wasi-sdk to use in place of Debian's Clang.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(WASI 1)
get_filename_component(WATZ_SDK_DIR "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)

if("$ENV{WATZ_WASI_SDK}" STREQUAL "")
  set(CMAKE_C_COMPILER clang-19)
  set(CMAKE_CXX_COMPILER clang++-19)
  set(watz_target wasm32-wasi)
  get_filename_component(CMAKE_SYSROOT "${WATZ_SDK_DIR}/../build/wasi-sysroot/usr" ABSOLUTE)
else()
  set(CMAKE_C_COMPILER "$ENV{WATZ_WASI_SDK}/bin/clang")
  set(CMAKE_CXX_COMPILER "$ENV{WATZ_WASI_SDK}/bin/clang++")
  set(watz_target wasm32-wasip1)
  set(CMAKE_SYSROOT "$ENV{WATZ_WASI_SDK}/share/wasi-sysroot")
endif()
if(NOT EXISTS "${CMAKE_SYSROOT}")
  message(FATAL_ERROR "There is no ${CMAKE_SYSROOT}. Run `make sdk`, or check WATZ_WASI_SDK.")
endif()

foreach(language C CXX)
  set(CMAKE_${language}_COMPILER_TARGET ${watz_target})
  set(CMAKE_${language}_FLAGS_INIT "-msimd128 -mbulk-memory -mnontrapping-fptoint")
  set(CMAKE_${language}_STANDARD_INCLUDE_DIRECTORIES "${WATZ_SDK_DIR}/include")
  set(CMAKE_EXECUTABLE_SUFFIX_${language} .wasm)
endforeach()
string(APPEND CMAKE_CXX_FLAGS_INIT " -fno-exceptions")
# With the stack first, an overflow traps. -O0 keeps Clang from running a wasm-opt that it finds on
# the PATH, which would drop the names that a trap prints.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-O0 -Wl,--stack-first,-z,stack-size=262144,--strip-debug")
string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT
  " \"--for-linker=--allow-undefined-file=${WATZ_SDK_DIR}/include/wasi_ra.imports\"")

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
