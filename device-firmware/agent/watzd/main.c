/* watzd: keeps the board's apps as the verifier wants them. docs/agent.md describes it. */
#include "agent/watzd/app_child.h"
#include "agent/watzd/apps.h"
#include "agent/watzd/child.h"
#include "agent/watzd/publications.h"
#include "agent/watzd/reports.h"
#include "agent/watzd/store.h"
#include "agent/watzd/timing.h"
#include "agent/watzd/uplink.h"
#include "agent/watzd/watchdog.h"
#include "door/clock.h"

#include <err.h>
#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#define EXIT_USAGE 2
#define LARGE_BLOCK 65536
#define SHUTDOWN_TIMEOUT_MS (8 * SECOND_MS)

enum {
    SIGNALS,
    BROKER,
    OUTBOXES,
    APPS,
};

struct agent {
    struct settings settings;
    struct board board;
    char device_id[HEX_SIZE(WATZ_DEVICE_ID_SIZE)];
    struct uplink uplink;
    struct apps apps;
    struct publications publications;
    struct reports reports;
    int signal_fd;
    uint64_t quit_at; /* NEVER until it is told to stop */
};

static void on_online(void *context)
{
    struct agent *agent = context;

    reports_rewind(&agent->reports);
    logs_rewind(&agent->apps.logs);
    downloads_rewind(&agent->apps.downloads);
}

static void on_desired(void *context, struct watz_bytes message)
{
    struct agent *agent = context;

    /* Not after a refusal, as the verifier would answer the report with the same again. */
    if (apps_desire(&agent->apps, message))
        reports_ask(&agent->reports);
}

static void on_heard(void *context, struct watz_bytes message)
{
    struct agent *agent = context;

    reports_take_answer(&agent->reports, message, agent->settings.report_every * SECOND_MS,
                        watz_now_ms());
}

static void on_revoked(void *context)
{
    apps_end_leases(&((struct agent *)context)->apps, watz_now_ms());
}

static void on_chunk(void *context, struct watz_bytes message)
{
    downloads_receive(&((struct agent *)context)->apps.downloads, message, watz_now_ms());
}

static void on_receipt(void *context, struct watz_bytes message)
{
    publications_take_receipt(&((struct agent *)context)->publications, message, watz_now_ms());
}

static void on_attest(void *context)
{
    uplink_attest(&((struct agent *)context)->uplink, watz_now_ms());
}

static void on_acknowledged(void *context, int id)
{
    logs_acknowledge(&((struct agent *)context)->apps.logs, id);
}

/* Does all that is due, and returns when something next will be. */
static uint64_t tick(struct agent *agent, uint64_t now)
{
    struct broker *broker = &agent->uplink.broker;
    uint64_t wake_at =
        lesser(agent->quit_at, apps_tick(&agent->apps, broker->phase == BROKER_ONLINE, now));

    /* Output first, so that it is on its way by the time that an app is seen to have ended. */
    logs_send(&agent->apps.logs, broker);
    wake_at = lesser(wake_at, downloads_tick(&agent->apps.downloads, broker, now));
    wake_at = lesser(wake_at, reports_tick(&agent->reports, &agent->apps, broker, now));
    wake_at = lesser(wake_at, publications_tick(&agent->publications, broker, now));
    wake_at = lesser(wake_at, watchdog_tick(now));
    return lesser(wake_at, uplink_tick(&agent->uplink, now));
}

static void take_signal(struct agent *agent, uint64_t now)
{
    struct signalfd_siginfo info;

    if (read(agent->signal_fd, &info, sizeof(info)) != sizeof(info))
        return;
    if (info.ssi_signo == SIGCHLD) {
        apps_reap(&agent->apps, now);
        uplink_reap(&agent->uplink, now);
    } else if (agent->quit_at == NEVER) {
        warnx("stopping");
        agent->quit_at = now + SHUTDOWN_TIMEOUT_MS;
        apps_close(&agent->apps, now);
    }
}

static void wait_for_events(struct agent *agent, uint64_t wake_at)
{
    struct pollfd fds[APPS + APP_FDS] = {
        [SIGNALS] = {.fd = agent->signal_fd, .events = POLLIN},
        [BROKER] = broker_watch(&agent->uplink.broker),
        [OUTBOXES] = {.fd = agent->publications.changes_fd, .events = POLLIN},
    };
    uint64_t now = watz_now_ms();

    apps_watch(&agent->apps, &fds[APPS]);
    if (poll(fds, APPS + APP_FDS, wake_at > now ? (int)lesser(wake_at - now, INT_MAX) : 0) < 0 &&
        errno != EINTR)
        err(EXIT_FAILURE, "cannot wait for events");
    now = watz_now_ms();
    apps_read(&agent->apps, &fds[APPS]);
    broker_step(&agent->uplink.broker, fds[BROKER].revents, now);
    if (fds[OUTBOXES].revents)
        publications_note_changes(&agent->publications);
    if (fds[SIGNALS].revents)
        take_signal(agent, now);
}

static bool is_finished(const struct agent *agent)
{
    const struct logs *logs = &agent->apps.logs;
    bool sending = agent->uplink.broker.phase == BROKER_ONLINE && (logs->first || logs->sent_count);

    return agent->quit_at != NEVER &&
           (watz_now_ms() >= agent->quit_at || (!apps_are_running(&agent->apps) && !sending));
}

static int catch_signals(void)
{
    static const int numbers[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP};
    sigset_t signals;

    signal(SIGPIPE, SIG_IGN);
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof(numbers) / sizeof(numbers[0]); i++) {
        signal(numbers[i], SIG_DFL);
        sigaddset(&signals, numbers[i]);
    }
    sigprocmask(SIG_BLOCK, &signals, NULL);

    int fd = signalfd(-1, &signals, SFD_CLOEXEC);
    if (fd < 0)
        err(EXIT_FAILURE, "cannot watch signals");
    return fd;
}

static void open_agent(struct agent *agent)
{
    const struct broker_listener listener = {on_online,  on_desired,      on_chunk,
                                             on_receipt, on_heard,        on_attest,
                                             on_revoked, on_acknowledged, agent};
    watz_code code = tee_identify(&agent->board);

    if (code != WATZ_OK)
        errx(EXIT_FAILURE, "%s: %s (%s)", watz_code_slug(code), watz_code_meaning(code),
             tee_problem());
    store_open(agent->settings.state);
    warnx("this is board %s", hex(agent->board.id, WATZ_DEVICE_ID_SIZE, agent->device_id));
    agent->quit_at = NEVER;
    agent->signal_fd = catch_signals();
    publications_open(&agent->publications);
    apps_open(&agent->apps, &agent->settings, &agent->board);
    uplink_open(&agent->uplink, &agent->settings, agent->device_id, &listener, watz_now_ms());
}

int main(int argc, char **argv)
{
    static struct agent agent;

    /* A line at a time, so that the children's lines do not mix with ours. */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
#ifdef M_MMAP_THRESHOLD
    /* Otherwise glibc would keep a download's buffers for as long as the process lives. */
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
#endif
    app_child_take_over(argc, argv);
    tunnel_take_over(argc, argv);
    child_note_program(argv[0]);
    if (argc != 1 && (argc != 3 || strcmp(argv[1], "--config") != 0))
        errx(EXIT_USAGE, "usage: watzd [--config FILE]");
    if (!settings_read(argc == 3 ? argv[2] : NULL, &agent.settings))
        return EXIT_FAILURE;
    open_agent(&agent);
    while (!is_finished(&agent))
        wait_for_events(&agent, tick(&agent, watz_now_ms()));
    uplink_close(&agent.uplink);
    return EXIT_SUCCESS;
}
