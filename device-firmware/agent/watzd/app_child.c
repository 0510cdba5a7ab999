#include "agent/watzd/app_child.h"

#include "agent/files.h"
#include "agent/tee.h"
#include "agent/watzd/child.h"
#include "agent/watzd/store.h"
#include "wire/key_list.h"
#include "wire/launch.h"

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MODE "--run-app"

/* What the new program is given, as its standard input. */
static struct order {
    struct settings settings;
    char name[WATZ_NAME_MAX + 1];
    uint8_t bundle_hash[WATZ_DIGEST_SIZE];
    size_t key_list_size, launch_size;
    uint8_t key_list[WATZ_KEY_LIST_MAX];
    uint8_t launch[WATZ_LAUNCH_MAX];
} order;

static char *program;

static void tell(struct app_child_news news)
{
    write_all(CHILD_FIRST_FD + APP_CHILD_NEWS, WATZ_BYTES(&news, sizeof(news)));
}

static void tell_accepted(void)
{
    tell((struct app_child_news){.ended = false});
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
        .on_started = tell_accepted,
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
        if (!store_file_matches(bundle.text, order.bundle_hash))
            unlink(bundle.text);
    }
    return outcome;
}

void app_child_take_over(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], MODE) == 0) {
        if (pread(STDIN_FILENO, &order, sizeof(order), 0) != sizeof(order))
            errx(EXIT_FAILURE, MODE " is for watzd's own use");
        tell((struct app_child_news){.ended = true, .outcome = run_order()});
        _exit(EXIT_SUCCESS);
    }
    /* Now, as watzd leaves its working directory. */
    if (!(program = strchr(argv[0], '/') ? realpath(argv[0], NULL) : argv[0]))
        err(EXIT_FAILURE, "cannot find %s", argv[0]);
}

void app_child_become(const struct settings *settings, struct watz_bytes key_list,
                      const struct watz_desired_app *app)
{
    const int file = memfd_create("order", MFD_CLOEXEC);

    /* The plan was verified, so each fits. */
    order.settings = *settings;
    memcpy(order.name, app->name.data, app->name.size);
    memcpy(order.bundle_hash, app->bundle_hash, sizeof(order.bundle_hash));
    memcpy(order.key_list, key_list.data, order.key_list_size = key_list.size);
    memcpy(order.launch, app->launch.data, order.launch_size = app->launch.size);
    if (file >= 0 && write_all(file, WATZ_BYTES(&order, sizeof(order))) &&
        dup2(file, STDIN_FILENO) == STDIN_FILENO)
        execlp(program, program, MODE, (char *)NULL);
    warn("cannot start %s", program);
    _exit(EXIT_FAILURE);
}
