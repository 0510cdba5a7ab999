# The Linux side of the firmware: the board's programs, or the host port, or the test programs.
cmake_minimum_required(VERSION 3.20)
project(watz_linux C ASM)

option(WATZ_TESTS "Build the test programs, with sanitizers, instead of the agent" OFF)
option(WATZ_HOST "Build the host port instead of the agent" ${WATZ_TESTS})
set(WAMR_DIR "" CACHE PATH "WAMR's core folder, with our patches, for WATZ_HOST")
set(TEE_CLIENT_HEADER "" CACHE FILEPATH "tee_client_api.h, for WATZ_TESTS")
set(TINYCBOR_DIR "" CACHE PATH "tinycbor's source")
set(MBEDTLS_DIR "" CACHE PATH "The source of mbedTLS 3.6, for WATZ_HOST")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
include(wire/sources.cmake)

add_library(tinycbor STATIC ${WATZ_TINYCBOR_SOURCES})
target_include_directories(tinycbor SYSTEM PUBLIC ${WATZ_TINYCBOR_INCLUDE_DIRS})
target_compile_definitions(tinycbor PUBLIC ${WATZ_TINYCBOR_DEFINITIONS})

# What all of our own code is built with.
add_library(common INTERFACE)
target_include_directories(common INTERFACE ${WATZ_WIRE_INCLUDE_DIRS})
target_compile_definitions(common INTERFACE _GNU_SOURCE)
target_compile_options(common INTERFACE -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion)
if(WATZ_TESTS)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(common INTERFACE ${sanitizers})
    target_compile_options(tinycbor PRIVATE ${sanitizers})
    target_link_options(common INTERFACE ${sanitizers})
else()
    target_compile_options(common INTERFACE
        -fstack-protector-strong -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
    target_link_options(common INTERFACE LINKER:-z,relro,-z,now)
endif()

add_library(wire STATIC
    ${WATZ_WIRE_WRITER_SOURCES} ${WATZ_WIRE_RUNTIME_SOURCES} ${WATZ_WIRE_AGENT_SOURCES}
    ${WATZ_WIRE_P256_SOURCES} ${WATZ_WIRE_SYMMETRIC_SOURCES})
target_link_libraries(wire PUBLIC common mbedcrypto PRIVATE tinycbor)

file(GLOB door_sources CONFIGURE_DEPENDS door/*.c)
add_library(door STATIC ${door_sources})
target_link_libraries(door PUBLIC common curl ssl crypto pthread)

add_executable(watz-devd agent/devd/frames.c agent/devd/main.c agent/devd/relay.c agent/files.c)
target_link_libraries(watz-devd PRIVATE common)

file(GLOB agent_sources CONFIGURE_DEPENDS agent/*.c)
list(FILTER agent_sources EXCLUDE REGEX "/(tee|watzctl)\\.c$")
add_library(agent STATIC ${agent_sources})
target_link_libraries(agent PUBLIC door wire pthread)

if(WATZ_HOST)
    include(host/mbedtls.cmake)
    add_subdirectory(host)
endif()
if(WATZ_TESTS)
    add_subdirectory(wire/tests)
    add_subdirectory(door/tests)
    add_subdirectory(agent/tests)
endif()
if(WATZ_HOST)
    return()
endif()

target_sources(agent PRIVATE agent/doctor/doctor.c agent/tee.c)
target_link_libraries(agent PUBLIC mbedx509 teec)

add_executable(watzctl agent/watzctl.c)
target_link_libraries(watzctl PRIVATE agent)

add_executable(hostile-watzctl EXCLUDE_FROM_ALL agent/tests/hostile_agent.c agent/watzctl.c)
target_link_options(hostile-watzctl PRIVATE LINKER:--wrap=watz_door_serve)
target_link_libraries(hostile-watzctl PRIVATE agent)

file(GLOB watzd_sources CONFIGURE_DEPENDS agent/watzd/*.c)
add_executable(watzd ${watzd_sources})
target_link_libraries(watzd PRIVATE agent mbedx509 mosquitto zstd)

install(TARGETS watzctl watzd)
install(TARGETS watz-devd COMPONENT development EXCLUDE_FROM_ALL)
