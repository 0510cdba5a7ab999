/* Has a leased app's time paid for from a second thread, as a computing app holds the first. */
#ifndef WATZ_AGENT_LEASE_KEEPER_H
#define WATZ_AGENT_LEASE_KEEPER_H

#include "agent/tee.h"

#include <pthread.h>

/* All zeros at first. */
struct lease_keeper {
    struct tee *tee; /* set while the thread runs */
    int period_ms;
    int done_fd;
    pthread_t thread;
};

/* Answers WATZ_DOOR_LEASE. If no thread can start, only an app that computes for long suffers. */
void lease_keeper_start(struct lease_keeper *keeper, struct tee *tee, uint32_t period_ms);
void lease_keeper_stop(struct lease_keeper *keeper);

#endif
