# TF-A settings for every WATZ board. They go on make's command line, to override TF-A's own.

# With OP-TEE, TF-A would switch Linux's timer off in the secure world, so an app that computes
# would never be preempted. OP-TEE does not use that timer.
WATZ_TFA_SETTINGS := NS_TIMER_SWITCH=0
