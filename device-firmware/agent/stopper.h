/* Turns SIGTERM, SIGINT and SIGHUP into the end of an app, whatever the app is doing. */
#ifndef WATZ_AGENT_STOPPER_H
#define WATZ_AGENT_STOPPER_H

#include "agent/tee.h"

#include <pthread.h>
#include <stdatomic.h>

struct stopper {
    int signal_fd; /* readable for good once a signal has come, as nobody reads it */
    int done_fd;
    atomic_bool signalled;
    atomic_bool finishing; /* the runtime has been told, and is committing the volume */
    struct tee *tee;
    int cpu_limit;
    pthread_t thread;
};

/* From here on the signals wait instead of killing the process. False sets errno. */
bool stopper_open(struct stopper *stopper);

/* Watches from a second thread, as a spinning app holds the first. `cpu_limit` is from
 * confine_cpu(), or -1. False sets errno. */
bool stopper_watch(struct stopper *stopper, struct tee *tee, int cpu_limit);
void stopper_unwatch(struct stopper *stopper);

void stopper_close(struct stopper *stopper);

#endif
