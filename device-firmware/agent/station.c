#include "agent/station.h"

#include "agent/hex.h"
#include "agent/tee.h"

#include <string.h>

#define NONCE_DIGITS 64U

/* Whoever reaches the port must not choose the anchor: it could be that of an enrolment. */
static watz_code prove(const char *nonce, char answer[HEX_SIZE(WATZ_EVIDENCE_MAX)])
{
    const struct watz_bytes parts[] = {watz_text("WATZ1 station"), watz_text(nonce)};
    uint8_t anchor[WATZ_DIGEST_SIZE];
    uint8_t evidence[WATZ_EVIDENCE_MAX];
    size_t size = 0;
    watz_code code = watz_sha256(parts, 2, anchor);

    if (code == WATZ_OK)
        code = tee_platform_evidence(anchor, evidence, &size);
    hex(evidence, size, answer);
    return code;
}

static watz_code read_a_record(void)
{
    bool was_leased;

    return tee_end_lease(watz_text("watz-station"), &was_leased);
}

/* The nonce, if the line is this request. */
static const char *nonce_of(const char *line, const char *request)
{
    const size_t length = strlen(request);

    if (strncmp(line, request, length) != 0 || strlen(line) != length + NONCE_DIGITS)
        return NULL;
    return strspn(line + length, "0123456789abcdef") == NONCE_DIGITS ? line + length : NULL;
}

static bool reply(FILE *output, const char *nonce, watz_code code, const char *answer)
{
    /* The first line end parts it from whatever else the console was printing. */
    return fprintf(output, "\nWATZ! %s %s %s.\n", nonce, code == WATZ_OK ? "ok" : "failed",
                   code == WATZ_OK ? answer : watz_code_slug(code)) > 0 &&
           fflush(output) == 0;
}

static bool serve_line(const char *line, FILE *output)
{
    char answer[HEX_SIZE(WATZ_EVIDENCE_MAX)];
    const char *nonce = nonce_of(line, "WATZ? prove ");

    if (nonce)
        return reply(output, nonce, prove(nonce, answer), answer);
    nonce = nonce_of(line, "WATZ? records ");
    return !nonce || reply(output, nonce, read_a_record(), "");
}

bool station_serve(FILE *input, FILE *output)
{
    char line[128];

    while (fgets(line, sizeof(line), input)) {
        line[strcspn(line, "\r\n")] = '\0';
        if (!serve_line(line, output))
            return false;
    }
    return !ferror(input);
}
