#include "agent/stopper.h"

#include "agent/confine.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#define REPEAT_MS 100
/* For an app to come to the door by itself, and then for it to commit its volume. */
#define PATIENCE_MS 300
#define FINISHING_MS 5000

bool stopper_open(struct stopper *stopper)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    atomic_init(&stopper->signalled, false);
    atomic_init(&stopper->finishing, false);
    if ((stopper->signal_fd = signalfd(-1, &signals, SFD_CLOEXEC)) < 0)
        return false;
    if ((stopper->done_fd = eventfd(0, EFD_CLOEXEC)) < 0)
        close(stopper->signal_fd);
    return stopper->done_fd >= 0;
}

static void *watch(void *context)
{
    struct stopper *stopper = context;
    struct pollfd fds[] = {{.fd = stopper->done_fd, .events = POLLIN},
                           {.fd = stopper->signal_fd, .events = POLLIN}};

    while (poll(fds, 2, -1) <= 0)
        continue;
    if (stopper->cpu_limit >= 0)
        confine_lift_cpu_limit(stopper->cpu_limit);
    stopper->signalled = !fds[0].revents;
    if (poll(fds, 1, PATIENCE_MS) == 0 && stopper->finishing)
        poll(fds, 1, FINISHING_MS);
    /* A stop can miss an app that is just passing through the door, so it is repeated. */
    while (!fds[0].revents) {
        tee_interrupt(stopper->tee);
        poll(fds, 1, REPEAT_MS);
    }
    return NULL;
}

bool stopper_watch(struct stopper *stopper, struct tee *tee, int cpu_limit)
{
    stopper->tee = tee;
    stopper->cpu_limit = cpu_limit;

    int error = pthread_create(&stopper->thread, NULL, watch, stopper);
    errno = error;
    return error == 0;
}

void stopper_unwatch(struct stopper *stopper)
{
    eventfd_write(stopper->done_fd, 1);
    pthread_join(stopper->thread, NULL);
}

void stopper_close(struct stopper *stopper)
{
    close(stopper->done_fd);
    close(stopper->signal_fd);
}
