add_executable(door-runner runner.c)
target_link_libraries(door-runner PRIVATE door)
