#include "agent/watzd/uplink.h"

#include "agent/watzd/child.h"
#include "agent/watzd/timing.h"

#include <err.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define REFUSALS_BEFORE_ENROLLING 3U
#define OUTAGE_BEFORE_ENROLLING_MS MINUTE_MS
#define FIRST_CALM_MS (5 * SECOND_MS)
#define CALM_MAX_MS (60 * MINUTE_MS)
/* A connection that ends sooner has not ended the outage, so the retries go on slowing down. */
#define STEADY_MS (10 * SECOND_MS)
/* The request is not signed, so the broker must not be able to keep the TEE busy with it. */
#define ASKED_PAUSE_MS (5 * SECOND_MS)

static void want_enrolment(struct uplink *uplink, uint64_t now)
{
    if (uplink->settings->verifier[0] && uplink->enrolling_since == NEVER &&
        now >= uplink->calm_until)
        uplink->enrol_at = uplink->enrolling_since = now;
}

static void stop_enrolling(struct uplink *uplink)
{
    uplink->enrol_at = uplink->enrolling_since = NEVER;
    uplink->last_refusal = WATZ_OK;
    uplink->refusals = 0;
}

static void finish_attempt(struct uplink *uplink, watz_code code, uint64_t now)
{
    bool enrolled = code == WATZ_OK && enrolled_address(&uplink->address);

    uplink->enroller = 0;
    if (code == WATZ_DEVICE_REVOKED && uplink->last_refusal != code)
        uplink->broker.listener.on_revoked(uplink->broker.listener.context);
    if (uplink->enrolling_since == NEVER) {
        /* The board is not in trouble. If this failed, the verifier will ask again. */
        uplink->last_refusal = code;
    } else if (enrolled) {
        stop_enrolling(uplink);
        if (!uplink->enrolled)
            uplink->offline_since = now;
        uplink->enrolled = true;
        uplink->connect_at = now;
        uplink->calm_until = now + uplink->calm_ms;
        uplink->calm_ms = lesser(2 * uplink->calm_ms, CALM_MAX_MS);
    } else {
        uplink->last_refusal = code;
        uplink->enrol_at = now + enrolment_delay(now - uplink->enrolling_since, chance());
    }
}

static void start_attempt(struct uplink *uplink, uint64_t now)
{
    uplink->enrol_at = NEVER;
    uplink->next_asked_at = now + ASKED_PAUSE_MS;
    uplink->enroller = child_fork(NULL, 0);
    if (uplink->enroller == 0)
        _exit((int)enrol(uplink->settings, uplink->broker.device_id, uplink->last_refusal));
    if (uplink->enroller < 0) {
        warn("cannot start enrolment");
        finish_attempt(uplink, WATZ_FAILED, now);
    }
}

static void note_online(struct uplink *uplink, uint64_t now)
{
    warnx("connected to %s:%u, with keepalive = %u and report_every = %u", uplink->address.host,
          uplink->address.port, uplink->settings->keepalive, uplink->settings->report_every);
    if (uplink->enrolling_since != NEVER)
        stop_enrolling(uplink);
    uplink->refusals = 0;
    uplink->online_since = now;
    uplink->address_worked = true;
    uplink->last_problem[0] = '\0';
    uplink->calm_until = 0;
    uplink->calm_ms = FIRST_CALM_MS;
}

static void note_failure(struct uplink *uplink, uint64_t now)
{
    struct broker *broker = &uplink->broker;

    if (strcmp(uplink->last_problem, broker->problem) != 0)
        warnx("no connection to %s:%u: %s", uplink->address.host, uplink->address.port,
              broker->problem);
    memcpy(uplink->last_problem, broker->problem, sizeof(uplink->last_problem));

    /* An address that has not worked since the start is more likely stale than down. */
    bool refused = broker->phase == BROKER_GREETING || broker->phase == BROKER_SUBSCRIBING ||
                   !uplink->address_worked;
    uplink->refusals = refused ? uplink->refusals + 1 : 0;
    if (uplink->online_since != NEVER && now - uplink->online_since >= STEADY_MS)
        uplink->offline_since = now;
    uplink->online_since = NEVER;
    broker_close(broker);

    uplink->connect_at = now + reconnect_delay(now - uplink->offline_since, chance());
    if (uplink->refusals >= REFUSALS_BEFORE_ENROLLING ||
        now - uplink->offline_since >= OUTAGE_BEFORE_ENROLLING_MS)
        want_enrolment(uplink, now);
}

void uplink_open(struct uplink *uplink, const struct settings *settings, const char *device_id,
                 const struct broker_listener *listener, uint64_t now)
{
    *uplink = (struct uplink){
        .settings = settings,
        .broker = {.settings = settings, .device_id = device_id, .listener = *listener},
        .offline_since = now,
        .online_since = NEVER,
        .calm_ms = FIRST_CALM_MS,
    };
    stop_enrolling(uplink);
    uplink->enrolled = enrolled_address(&uplink->address);
    if (!uplink->enrolled)
        want_enrolment(uplink, now);
    if (!settings->verifier[0])
        warnx("the settings name no verifier, so the board can neither enrol nor attest");
}

uint64_t uplink_tick(struct uplink *uplink, uint64_t now)
{
    struct broker *broker = &uplink->broker;

    if (uplink->enrolled && broker->phase == BROKER_CLOSED && now >= uplink->connect_at)
        broker_connect(broker, &uplink->address, now);
    if (broker->problem[0])
        note_failure(uplink, now);
    else if (broker->phase == BROKER_ONLINE && uplink->online_since == NEVER)
        note_online(uplink, now);
    if (!uplink->enroller && now >= uplink->enrol_at)
        start_attempt(uplink, now);

    uint64_t wake_at = uplink->enroller ? NEVER : uplink->enrol_at;
    if (!uplink->enrolled)
        return wake_at;
    return lesser(wake_at, broker->phase == BROKER_CLOSED ? uplink->connect_at : broker->wake_at);
}

void uplink_attest(struct uplink *uplink, uint64_t now)
{
    if (uplink->settings->verifier[0])
        uplink->enrol_at =
            lesser(uplink->enrol_at, now > uplink->next_asked_at ? now : uplink->next_asked_at);
}

void uplink_reap(struct uplink *uplink, uint64_t now)
{
    int status;

    if (uplink->enroller && waitpid(uplink->enroller, &status, WNOHANG) > 0)
        finish_attempt(uplink, WIFEXITED(status) ? (watz_code)WEXITSTATUS(status) : WATZ_FAILED,
                       now);
}

void uplink_close(struct uplink *uplink)
{
    if (uplink->enroller) {
        kill(uplink->enroller, SIGKILL);
        waitpid(uplink->enroller, NULL, 0);
    }
    broker_close(&uplink->broker);
}
