# watzctl with the runtime inside it, for the machine that builds it.
set(FIRMWARE ${PROJECT_SOURCE_DIR})

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    set(architecture X86_64)
    set(glue aot/arch/aot_reloc_x86_64.c common/arch/invokeNative_em64_simd.s)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    set(architecture AARCH64)
    set(glue aot/arch/aot_reloc_aarch64.c common/arch/invokeNative_aarch64_simd.s)
else()
    message(FATAL_ERROR "The host port runs on x86-64 and AArch64.")
endif()

# The TA's own lists, which are make variables.
function(read_wamr_list name)
    file(READ ${FIRMWARE}/runtime/wamr/settings.mk text)
    string(REPLACE "\\\n" " " text "${text}")
    string(REGEX MATCH "${name} := ([^\n]*)" line "${text}")
    separate_arguments(words UNIX_COMMAND "${CMAKE_MATCH_1}")
    list(TRANSFORM words PREPEND "${ARGN}")
    set(${name} ${words} PARENT_SCOPE)
endfunction()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${FIRMWARE}/runtime/wamr/settings.mk)
read_wamr_list(WAMR_FILES ${WAMR_DIR}/)
read_wamr_list(WAMR_INCLUDES ${WAMR_DIR}/)
read_wamr_list(WAMR_FEATURES WASM_ENABLE_)
read_wamr_list(WAMR_DEFINITIONS)
read_wamr_list(WAMR_TRAPPING LINKER:--wrap=)
list(TRANSFORM glue PREPEND ${WAMR_DIR}/iwasm/)

add_library(wamr STATIC ${WAMR_FILES} ${glue})
target_include_directories(wamr SYSTEM PUBLIC ${WAMR_INCLUDES} ${FIRMWARE}/runtime/wamr)
target_compile_definitions(wamr PUBLIC ${WAMR_FEATURES} ${WAMR_DEFINITIONS}
    BUILD_TARGET_${architecture} BUILD_TARGET="${architecture}" PRIVATE NDEBUG _GNU_SOURCE)
target_compile_options(wamr PRIVATE -w -fno-strict-aliasing -ffunction-sections -fdata-sections)
set_source_files_properties(${glue} PROPERTIES COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:ASM>:-xassembler-with-cpp>")
# WAMR refers to much that this configuration never calls.
target_link_options(wamr INTERFACE LINKER:--gc-sections LINKER:-z,noexecstack ${WAMR_TRAPPING})

file(GLOB sources CONFIGURE_DEPENDS *.c ${FIRMWARE}/runtime/*.c ${FIRMWARE}/runtime/*/*.c)
list(FILTER sources EXCLUDE REGEX "/runtime/tests/")
add_library(tee OBJECT ${sources})
target_link_libraries(tee PUBLIC wire wamr m)

add_executable(watzctl ${FIRMWARE}/agent/watzctl.c)
target_link_libraries(watzctl PRIVATE tee agent)
