add_executable(wire-runner fields.c runner.c)
target_link_libraries(wire-runner PRIVATE wire)
