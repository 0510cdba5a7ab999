#include "agent/lease_keeper.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

static void *keep(void *context)
{
    struct lease_keeper *keeper = context;
    struct pollfd done = {.fd = keeper->done_fd, .events = POLLIN};

    while (poll(&done, 1, keeper->period_ms) <= 0)
        tee_keep_lease(keeper->tee);
    return NULL;
}

void lease_keeper_start(struct lease_keeper *keeper, struct tee *tee, uint32_t period_ms)
{
    lease_keeper_stop(keeper);
    if ((keeper->done_fd = eventfd(0, EFD_CLOEXEC)) < 0)
        return;
    keeper->tee = tee;
    keeper->period_ms = (int)WATZ_DOOR_NUMBER(period_ms);
    if (pthread_create(&keeper->thread, NULL, keep, keeper) != 0) {
        close(keeper->done_fd);
        keeper->tee = NULL;
    }
}

void lease_keeper_stop(struct lease_keeper *keeper)
{
    if (!keeper->tee)
        return;
    eventfd_write(keeper->done_fd, 1);
    pthread_join(keeper->thread, NULL);
    close(keeper->done_fd);
    keeper->tee = NULL;
}
