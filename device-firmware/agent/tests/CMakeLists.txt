add_executable(reconcile-test reconcile_test.c ../watzd/health.c ../watzd/reconcile.c ../watzd/timing.c)
target_link_libraries(reconcile-test PRIVATE wire)

# All of watzd, for the host: with a mock of libteec, and a tap on its writes.
file(GLOB watzd_sources CONFIGURE_DEPENDS ../watzd/*.c)
add_executable(watzd ${watzd_sources} ../tee.c mock_tee.c write_tap.c)
configure_file(${TEE_CLIENT_HEADER} teec/tee_client_api.h COPYONLY)
target_include_directories(watzd SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/teec)
foreach(call open write ftruncate posix_fallocate fsync rename link unlink unlinkat)
    target_link_options(watzd PRIVATE LINKER:--wrap=${call})
endforeach()
target_link_libraries(watzd PRIVATE agent mosquitto zstd)

add_executable(hostile-watzctl hostile_agent.c ../watzctl.c)
target_compile_definitions(hostile-watzctl PRIVATE WATZ_HOST_PORT)
target_link_options(hostile-watzctl PRIVATE
    LINKER:--wrap=watz_door_serve LINKER:--wrap=watz_port_monotonic_ns)
target_link_libraries(hostile-watzctl PRIVATE tee agent)
