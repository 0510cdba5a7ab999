#include "agent/watzd/app_child.h"

#include "agent/files.h"
#include "agent/tee.h"
#include "agent/watzd/child.h"
#include "agent/watzd/health.h"
#include "agent/watzd/store.h"
#include "door/clock.h"
#include "wire/key_list.h"
#include "wire/launch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MODE "--run-app"

/* What the new program is given, as its standard input. */
static struct order {
    struct settings settings;
    char name[WATZ_NAME_MAX + 1];
    uint8_t bundle_hash[WATZ_DIGEST_SIZE];
    uint64_t bundle_size;
    bool must_attest;
    size_t key_list_size, launch_size;
    uint8_t key_list[WATZ_KEY_LIST_MAX];
    uint8_t launch[WATZ_LAUNCH_MAX];
} order;

static bool is_accepted;

static void tell(struct app_child_news news)
{
    write_all(CHILD_FIRST_FD + APP_CHILD_NEWS, WATZ_BYTES(&news, sizeof(news)));
}

static void tell_accepted(const struct watz_health *rules)
{
    is_accepted = true;
    tell((struct app_child_news){.event = APP_CHILD_ACCEPTED, .rules = *rules});
}

static void tell_progress(uint32_t request, bool is_so)
{
    static uint64_t quiet_until;
    const uint64_t now = watz_now_ms();

    if (request == WATZ_DOOR_STARTED) {
        tell((struct app_child_news){.event = APP_CHILD_STARTED, .is_so = is_so});
    } else if (!is_so || now >= quiet_until) {
        tell((struct app_child_news){.event = APP_CHILD_HEALTH, .is_so = is_so});
        quiet_until = now + HEALTH_GRAIN_MS;
    }
}

static bool is_intact(const char *bundle)
{
    struct stat status;

    return stat(bundle, &status) == 0 && (uint64_t)status.st_size == order.bundle_size &&
           store_file_matches(bundle, order.bundle_size, order.bundle_hash);
}

static struct outcome run_order(void)
{
    const struct path bundle = store_bundle_path(order.bundle_hash);
    const struct run run = {
        .settings = &order.settings,
        .key_list = {order.key_list, order.key_list_size},
        .launch = {order.launch, order.launch_size},
        .bundle_path = bundle.text,
        .streams = {open("/dev/null", O_RDONLY), CHILD_FIRST_FD + 1, CHILD_FIRST_FD + 2},
        .output_is_live = true,
        .attest = order.must_attest,
        .on_accepted = tell_accepted,
        .on_progress = tell_progress,
    };
    const struct outcome outcome = run_app(&run);
    bool found;

    switch (outcome.code) {
    case WATZ_OK:
    case WATZ_TRAPPED:
    case WATZ_STOPPED:
    case WATZ_OUT_OF_MEMORY:
        break;
    case WATZ_ALREADY_RUNNING:
        /* An earlier watzd's child was killed while its app computed. The next start will work. */
        tee_stop_app(watz_text(order.name), &found);
        break;
    default:
        /* The disk may have damaged the bundle; once it is gone, it is fetched again. */
        if (!is_accepted && !is_intact(bundle.text))
            unlink(bundle.text);
    }
    return outcome;
}

void app_child_take_over(int argc, char **argv)
{
    if (child_take_order(argc, argv, MODE, &order, sizeof(order))) {
        tell((struct app_child_news){.event = APP_CHILD_ENDED, .outcome = run_order()});
        _exit(EXIT_SUCCESS);
    }
}

void app_child_become(const struct settings *settings, struct watz_bytes key_list,
                      const struct watz_desired_app *app, bool must_attest)
{
    /* The plan was verified, so each fits. */
    order.settings = *settings;
    order.must_attest = must_attest;
    order.bundle_size = app->bundle_size;
    memcpy(order.name, app->name.data, app->name.size);
    memcpy(order.bundle_hash, app->bundle_hash, sizeof(order.bundle_hash));
    memcpy(order.key_list, key_list.data, order.key_list_size = key_list.size);
    memcpy(order.launch, app->launch.data, order.launch_size = app->launch.size);
    child_become(MODE, WATZ_BYTES(&order, sizeof(order)));
}
