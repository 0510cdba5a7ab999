/* infer: classifies the board's readings with a model that it gets by attestation. */
#include "readings.h"
#include "updates.h"

#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define STREAM "readings"
#define HEALTH_SECONDS 30

/* They say what a reading is and what the classes are called, and every model must pass them. */
static const unsigned char sample_text[] = {
#if __has_embed("samples.csv")
#embed "samples.csv"
#else
#include <iris-held-out.inc>
#endif
};

static struct {
    long check_seconds;
    bool prints, ends;
} options = {.check_seconds = 3600};

static struct samples samples;
static size_t name_room;
static struct updates updates = {.samples = &samples};

static bool read_options(int argc, char **argv)
{
    static const struct option known[] = {{"check-every", required_argument, NULL, 'c'},
                                          {"print", no_argument, NULL, 'p'},
                                          {"once", no_argument, NULL, 'o'},
                                          {0}};
    char *end = "";

    for (int letter; (letter = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (letter == 'c')
            options.check_seconds = strtol(optarg, &end, 10);
        options.prints |= letter == 'p';
        options.ends |= letter == 'o';
        if (letter == '?' || *end || options.check_seconds < 1)
            return false;
    }
    return optind == argc;
}

static time_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec;
}

/* Does what is due, and returns the seconds until more is. */
static int keep_up(void)
{
    static time_t next_health, next_check;

    if (updates.network && now() >= next_health) {
        watz_health(true);
        next_health = now() + HEALTH_SECONDS;
    }
    if (now() >= next_check) {
        updates_check(&updates);
        next_check = now() + options.check_seconds;
    }

    const time_t wait = (next_health < next_check ? next_health : next_check) - now();
    return wait > 0 ? (int)wait : 0;
}

/* As the inside of a JSON string. */
static size_t write_name(const char *name, char *json)
{
    char *end = json;

    for (; *name; name++) {
        const unsigned char byte = (unsigned char)*name;

        end += sprintf(end, byte < ' ' || byte == '"' || byte == '\\' ? "\\u%04x" : "%c", byte);
    }
    return (size_t)(end - json);
}

static size_t longest_name(void)
{
    char json[CLASS_NAME_SIZE * 6];
    size_t longest = 0;

    for (int i = 0; i < samples.classes; i++) {
        const size_t size = write_name(samples.names[i], json);

        longest = size > longest ? size : longest;
    }
    return longest;
}

/* It holds the reading too, as root chooses the inputs. */
static size_t write_result(const struct row *row, char *json)
{
    char *end = json + sprintf(json, "{\"model\":%" PRIu32 ",\"reading\":", updates.version);

    for (int i = 0; i < row->count; i++)
        end += sprintf(end, "%c%.15g", i ? ',' : '[', row->numbers[i]);
    end = stpcpy(end, "],\"class\":\"");

    const char *name_start = end;
    end += write_name(samples.names[model_classify(updates.network, row->numbers)], end);
    end = stpcpy(end, "\"}");
    /* Root sees a message's size, which must not tell the class. */
    while (end < name_start + name_room + 2)
        end = stpcpy(end, " ");
    return (size_t)(end - json);
}

/* While the board's queue is full, the stream waits, and nothing is dropped. */
static bool publish(const struct row *row)
{
    static char json[64 + (ROW_NUMBERS_MAX + 1) * 24 + CLASS_NAME_SIZE * 6];
    const size_t size = write_result(row, json);
    watz_code code;

    if (options.prints)
        puts(json);
    for (bool has_told = false; (code = watz_publish(json, size)) == WATZ_QUEUE_FULL;
         has_told = true) {
        if (!has_told)
            fputs("Results wait: the board is offline, or the app has no reader.\n", stderr);
        sleep(1);
        keep_up();
    }
    if (code != WATZ_OK)
        fprintf(stderr, "A result could not be published: %s\n", watz_code_meaning(code));
    return code == WATZ_OK;
}

static bool classify_stream(void)
{
    static struct readings readings;
    static struct row row;

    readings.inputs = samples.inputs;
    readings.fd = watz_stream_open(STREAM, O_NONBLOCK);
    while (readings.fd >= 0) {
        const enum readings_event event = readings_next(&readings, keep_up(), &row);

        if (event == READINGS_FAILED)
            break;
        if (event == READINGS_ROW && !publish(&row))
            return false;
        if (event == READINGS_END && options.ends)
            return readings.skipped == 0;
    }
    fprintf(stderr, "The stream `" STREAM "` cannot be read: %s.\n",
            errno == ENODEV ? "bind it in the board's watz.conf, or with `watz run --stream`"
                            : strerror(errno));
    return false;
}

int main(int argc, char **argv)
{
    if (!read_options(argc, argv)) {
        fputs("usage: infer [--check-every SECONDS] [--print] [--once]\n", stderr);
        return 2;
    }

    const char *fault = samples_read((const char *)sample_text, sizeof(sample_text), &samples);
    if (fault) {
        fprintf(stderr, "samples.csv is refused: %s.\n", fault);
        return EXIT_FAILURE;
    }
    name_room = longest_name();
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    updates_restore(&updates);
    keep_up();
    return updates.network && classify_stream() ? EXIT_SUCCESS : EXIT_FAILURE;
}
