add_executable(reconcile-test reconcile_test.c ../watzd/reconcile.c ../watzd/timing.c)
target_link_libraries(reconcile-test PRIVATE common)
