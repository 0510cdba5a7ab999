add_executable(reconcile-test reconcile_test.c ../watzd/reconcile.c ../watzd/timing.c)
target_link_libraries(reconcile-test PRIVATE common)

add_executable(hostile-watzctl hostile_agent.c ../watzctl.c)
target_compile_definitions(hostile-watzctl PRIVATE WATZ_HOST_PORT)
target_link_options(hostile-watzctl PRIVATE
    LINKER:--wrap=watz_door_serve LINKER:--wrap=watz_port_monotonic_ns)
target_link_libraries(hostile-watzctl PRIVATE tee agent)
