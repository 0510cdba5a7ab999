#include "agent/doctor.h"

#include "agent/hex.h"
#include "agent/settings.h"
#include "agent/tee.h"
#include "door/https.h"
#include "wire/doctor_commands.h"
#include "wire/enrolment.h"

#include <err.h>
#include <mbedtls/x509_crt.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define EXIT_USAGE 2
#define CHALLENGE_MAX 256

struct finding {
    bool ok;
    char detail[1024];
};

__attribute__((format(printf, 2, 3))) static struct finding found(bool ok, const char *format, ...)
{
    struct finding finding = {.ok = ok};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(finding.detail, sizeof(finding.detail), format, arguments);
    va_end(arguments);
    return finding;
}

static struct finding tee_failure(void)
{
    return found(false, "%s; does the firmware hold WATZ, and Linux its OP-TEE driver?",
                 tee_problem());
}

static struct finding check_tee(const char *config)
{
    char id[HEX_SIZE(WATZ_DEVICE_ID_SIZE)];
    struct board board;

    (void)config;
    if (tee_identify(&board) != WATZ_OK)
        return tee_failure();
    if (board.fleet_root[0] == 0)
        return found(false, "the firmware holds no fleet root; build or sign it for a fleet");
    return found(true, "board %s, with %u MiB of secure memory",
                 hex(board.id, sizeof(board.id), id), (unsigned)(board.secure_memory >> 20));
}

static struct finding ask(enum watz_doctor_question question, const char *if_so, const char *if_not)
{
    bool answer;

    if (tee_ask_doctor(question, &answer) != WATZ_OK)
        return tee_failure();
    return found(answer, "%s", answer ? if_so : if_not);
}

static struct finding check_boot(const char *config)
{
    (void)config;
    return ask(WATZ_IS_BOOT_SECURE, "the fuses enforce it",
               "the chip is open, or has seen a violation; only a development fleet takes it");
}

static struct finding check_memory(const char *config)
{
    (void)config;
    return ask(WATZ_IS_MEMORY_PROTECTED, "Linux cannot reach secure memory",
               "Linux can reach secure memory; only a development fleet takes this board");
}

static struct finding check_records(const char *config)
{
    (void)config;
    return ask(WATZ_ARE_RECORDS_READABLE, "the counter store answers",
               "the counter store does not answer; is tee-supplicant running, and is the RPMB key "
               "programmed?");
}

static struct finding without_verifier(bool settings_were_read)
{
    return found(false, settings_were_read ? "the settings name no verifier"
                                           : "the settings cannot be read");
}

static bool is_any_in_date(const mbedtls_x509_crt *certificate)
{
    for (; certificate; certificate = certificate->next)
        if (!mbedtls_x509_time_is_future(&certificate->valid_from) &&
            !mbedtls_x509_time_is_past(&certificate->valid_to))
            return true;
    return false;
}

/* A board with no battery starts in the past, and TLS then refuses every server. */
static struct finding check_clock(const char *config)
{
    struct settings settings;
    const bool is_read = settings_read(config, &settings);
    const time_t now = time(NULL);
    mbedtls_x509_crt authorities;
    char text[32];

    if (!is_read || !settings.authority[0])
        return without_verifier(is_read);
    strftime(text, sizeof(text), "%Y-%m-%d %H:%M UTC", gmtime(&now));
    mbedtls_x509_crt_init(&authorities);

    const bool is_parsed = mbedtls_x509_crt_parse_file(&authorities, settings.authority) >= 0;
    const bool is_in_date = is_parsed && is_any_in_date(&authorities);
    mbedtls_x509_crt_free(&authorities);
    if (!is_parsed)
        return found(false, "%s holds no certificate to compare it with", settings.authority);
    if (!is_in_date)
        return found(false, "at %s, no certificate in %s is valid; set the clock, or renew them",
                     text, settings.authority);
    return found(true, "%s", text);
}

/* Asks for a challenge, as enrolment does, and leaves it unanswered. */
static struct finding check_network(const char *config)
{
    struct settings settings;
    const bool is_read = settings_read(config, &settings);
    uint8_t buffer[CHALLENGE_MAX], nonce[WATZ_ENROL_NONCE_SIZE];
    struct watz_exchange *exchange;
    size_t size = 0;

    if (!is_read || !settings.verifier[0])
        return without_verifier(is_read);

    struct watz_https https = {
        .authority = settings.authority, .stop_fd = -1, .proxy = &settings.proxy};
    signal(SIGPIPE, SIG_IGN);
    watz_code code =
        watz_https_post(&https, settings.verifier, "/v1/enrol/challenge", watz_text(""), &exchange);
    if (code == WATZ_OK &&
        (code = watz_https_read(exchange, buffer, sizeof(buffer), &size)) == WATZ_OK)
        code = watz_enrol_read_challenge(WATZ_BYTES(buffer, size), nonce);
    watz_https_end(exchange);
    watz_https_close(&https);
    if (code == WATZ_OK)
        return found(true, "%s answers", settings.verifier);
    return found(false, "%s: %s", settings.verifier,
                 https.problem[0] ? https.problem : watz_code_meaning(code));
}

static const struct check {
    const char *name;
    struct finding (*run)(const char *config);
} checks[] = {
    {"tee", check_tee},         {"secure-boot", check_boot}, {"memory", check_memory},
    {"records", check_records}, {"clock", check_clock},      {"network", check_network},
};

#define CHECK_COUNT (sizeof(checks) / sizeof(checks[0]))

int doctor(const char *config, char *const *names)
{
    bool wanted[CHECK_COUNT] = {false};
    int status = EXIT_SUCCESS;

    for (char *const *name = names; *name; name++) {
        size_t i = 0;

        while (i < CHECK_COUNT && strcmp(checks[i].name, *name) != 0)
            i++;
        if (i == CHECK_COUNT) {
            warnx("there is no check %s; run doctor without names to see them all", *name);
            return EXIT_USAGE;
        }
        wanted[i] = true;
    }
    for (size_t i = 0; i < CHECK_COUNT; i++) {
        if (*names && !wanted[i])
            continue;

        const struct finding finding = checks[i].run(config);
        printf("%s %s: %s\n", finding.ok ? "ok" : "FAILED", checks[i].name, finding.detail);
        fflush(stdout);
        if (!finding.ok)
            status = EXIT_FAILURE;
    }
    return status;
}
