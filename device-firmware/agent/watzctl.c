/* watzctl: talks to the TA by hand. docs/agent.md describes it. */
#include "agent/doctor.h"
#include "agent/files.h"
#include "agent/hex.h"
#include "agent/run.h"
#include "agent/station.h"
#include "agent/tee.h"

#include <err.h>
#include <stdio.h>
#include <unistd.h>

/* Far over the TA's own limits, so that it is the TA that refuses. */
#define DOCUMENT_MAX (1U << 20)

enum exit_status {
    EXIT_NOT_RUNNING = 1,
    EXIT_USAGE = 2,
    EXIT_REFUSED = 125,
    EXIT_TRAPPED = 134,
    EXIT_STOPPED = 143,
};

static const char usage[] =
    "usage: watzctl [--config FILE] identify\n"
    "       watzctl [--config FILE] doctor [CHECK...]\n"
    "       watzctl station\n"
    "       watzctl [--config FILE] run [--terminal] [--attest] KEY_LIST LAUNCH BUNDLE\n"
    "       watzctl [--config FILE] note KEY_LIST LAUNCH\n"
    "       watzctl [--config FILE] stop APP\n"
    "       watzctl [--config FILE] end-lease APP\n";

static int refuse(watz_code code, const char *cause)
{
    if (cause[0])
        warnx("%s: %s (%s)", watz_code_slug(code), watz_code_meaning(code), cause);
    else
        warnx("%s: %s", watz_code_slug(code), watz_code_meaning(code));
    return EXIT_REFUSED;
}

static int identify(void)
{
    char id[HEX_SIZE(WATZ_DEVICE_ID_SIZE)];
    char key[HEX_SIZE(WATZ_POINT_SIZE)];
    struct board board;
    watz_code code = tee_identify(&board);

    if (code != WATZ_OK)
        return refuse(code, tee_problem());
    printf("%s %s\n", hex(board.id, sizeof(board.id), id),
           hex(board.attestation_key, sizeof(board.attestation_key), key));
    return 0;
}

static int act_on(const char *app, watz_code (*action)(struct watz_bytes, bool *), const char *lack)
{
    bool found;

    if (!watz_is_app_name(watz_text(app)))
        return refuse(WATZ_BAD_ARGUMENT, "that is not an app's name");

    watz_code code = action(watz_text(app), &found);
    if (code != WATZ_OK)
        return refuse(code, tee_problem());
    if (!found)
        warnx("%s %s", app, lack);
    return found ? 0 : EXIT_NOT_RUNNING;
}

static struct watz_bytes read_document(const char *path)
{
    struct watz_bytes content;

    if (!file_read(path, DOCUMENT_MAX, &content))
        err(EXIT_REFUSED, "cannot read %s", path);
    return content;
}

static int note(char *const paths[2])
{
    const struct watz_bytes key_list = read_document(paths[0]);
    const struct watz_bytes launch = read_document(paths[1]);
    const watz_code code = tee_note_launch(key_list, launch);

    file_free(key_list);
    file_free(launch);
    return code == WATZ_OK ? 0 : refuse(code, tee_problem());
}

static bool take_word(char ***words, const char *word)
{
    const bool is_there = **words && strcmp(**words, word) == 0;

    *words += is_there;
    return is_there;
}

static int run(const char *config, bool on_terminal, bool attest, char *const paths[3])
{
    struct settings settings;

    if (!settings_read(config, &settings))
        return EXIT_REFUSED;

    const struct run app = {
        .settings = &settings,
        .key_list = read_document(paths[0]),
        .launch = read_document(paths[1]),
        .bundle_path = paths[2],
        .attest = attest,
        .streams = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO},
        .output_is_live = on_terminal,
    };
    struct outcome outcome = run_app(&app);
    file_free(app.key_list);
    file_free(app.launch);

    switch (outcome.code) {
    case WATZ_OK:
        return (int)(outcome.exit_status & 0xffU);
    case WATZ_STOPPED:
        /* In silence: a full standard error must not hold up a stop. */
        return EXIT_STOPPED;
    case WATZ_TRAPPED:
        return EXIT_TRAPPED;
    default:
        return refuse(outcome.code, outcome.cause);
    }
}

int main(int argc, char **argv)
{
    const char *config = NULL;

    if (argc >= 3 && strcmp(argv[1], "--config") == 0) {
        config = argv[2];
        argc -= 2;
        argv += 2;
    }
    if (argc == 2 && strcmp(argv[1], "identify") == 0)
        return identify();
    if (argc >= 2 && strcmp(argv[1], "doctor") == 0)
        return doctor(config, argv + 2);
    if (argc == 2 && strcmp(argv[1], "station") == 0)
        return station_serve(stdin, stdout) ? 0 : EXIT_REFUSED;
    if (argc == 3 && strcmp(argv[1], "stop") == 0)
        return act_on(argv[2], tee_stop_app, "is not running");
    if (argc == 3 && strcmp(argv[1], "end-lease") == 0)
        return act_on(argv[2], tee_end_lease, "has no lease");
    if (argc == 4 && strcmp(argv[1], "note") == 0)
        return note(argv + 2);
    if (argc >= 5 && strcmp(argv[1], "run") == 0) {
        char **words = argv + 2;
        const bool on_terminal = take_word(&words, "--terminal");
        const bool attest = take_word(&words, "--attest");

        if (argv + argc - words == 3)
            return run(config, on_terminal, attest, words);
    }

    bool asked = argc == 2 && strcmp(argv[1], "--help") == 0;
    fputs(usage, asked ? stdout : stderr);
    return asked ? 0 : EXIT_USAGE;
}
