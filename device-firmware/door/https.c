#include "door/https.h"

#include "door/clock.h"
#include "wire/refusal.h"

#include <stdio.h>
#include <stdlib.h>

#define SILENCE_TIMEOUT_MS 30000U
#define URL_MAX 1024U
#define BUFFER_SIZE (8U * CURL_MAX_WRITE_SIZE)

struct watz_exchange {
    struct watz_https *https;
    CURL *easy;
    bool paused;
    bool ended;
    CURLcode result;
    char error[CURL_ERROR_SIZE];
    size_t start, end; /* the unread part of `buffer` */
    uint8_t buffer[BUFFER_SIZE];
};

static watz_code unreachable_because(struct watz_https *https, const char *reason)
{
    snprintf(https->problem, sizeof(https->problem), "%s", reason);
    return WATZ_UNREACHABLE;
}

static size_t on_body(char *data, size_t unit, size_t count, void *context)
{
    struct watz_exchange *exchange = context;
    size_t size = unit * count;

    if (size > sizeof(exchange->buffer))
        return 0;
    if (size > sizeof(exchange->buffer) - exchange->end) {
        exchange->paused = true;
        return CURL_WRITEFUNC_PAUSE;
    }
    memcpy(exchange->buffer + exchange->end, data, size);
    exchange->end += size;
    return size;
}

static void note_ended_transfers(CURLM *multi)
{
    CURLMsg *message;
    int queued;

    while ((message = curl_multi_info_read(multi, &queued))) {
        char *owner = NULL;

        if (message->msg == CURLMSG_DONE &&
            curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner) == CURLE_OK) {
            ((struct watz_exchange *)owner)->ended = true;
            ((struct watz_exchange *)owner)->result = message->data.result;
        }
    }
}

static bool has_news(const struct watz_exchange *exchange)
{
    return exchange->ended || exchange->start < exchange->end;
}

/* Waits until there is something to read, or the transfer has ended. */
static watz_code fill(struct watz_exchange *exchange)
{
    struct watz_https *https = exchange->https;

    if (has_news(exchange))
        return WATZ_OK;
    exchange->start = exchange->end = 0;
    if (exchange->paused) {
        exchange->paused = false;
        if ((exchange->result = curl_easy_pause(exchange->easy, CURLPAUSE_CONT)) != CURLE_OK)
            exchange->ended = true;
    }
    for (uint64_t deadline = watz_now_ms() + SILENCE_TIMEOUT_MS;;) {
        struct curl_waitfd stop = {.fd = https->stop_fd, .events = CURL_WAIT_POLLIN};
        int running;
        CURLMcode error = curl_multi_perform(https->multi, &running);

        note_ended_transfers(https->multi);
        if (has_news(exchange))
            return WATZ_OK;

        uint64_t now = watz_now_ms();
        if (now >= deadline)
            return unreachable_because(https, "The verifier was silent for 30 seconds");
        if (error == CURLM_OK)
            error = curl_multi_poll(https->multi, &stop, 1, (int)(deadline - now), NULL);
        if (error != CURLM_OK)
            return unreachable_because(https, curl_multi_strerror(error));
        if (stop.revents)
            return WATZ_STOPPED;
    }
}

/* Starting libcurl is slow, and most apps never need it. */
static bool start_client(struct watz_https *https)
{
    if (!https->multi && curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK)
        https->multi = curl_multi_init();
    if (!https->headers)
        https->headers = curl_slist_append(NULL, "Content-Type: application/cbor");
    return https->multi && https->headers;
}

static bool configure(struct watz_exchange *exchange, const char *url, struct watz_bytes body)
{
    CURL *easy = exchange->easy;

    return watz_tls_configure(easy, url, exchange->https->authority, exchange->https->proxy) &&
           /* A paused HTTP/2 stream would go on buffering inside libcurl. */
           !curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1) &&
           !curl_easy_setopt(easy, CURLOPT_HTTPHEADER, exchange->https->headers) &&
           !curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE, (long)body.size) &&
           !curl_easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, body.size ? (char *)body.data : "") &&
           !curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body) &&
           !curl_easy_setopt(easy, CURLOPT_WRITEDATA, exchange) &&
           !curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, exchange->error) &&
           !curl_easy_setopt(easy, CURLOPT_PRIVATE, exchange);
}

static watz_code judge_status(struct watz_exchange *exchange)
{
    struct watz_https *https = exchange->https;
    struct curl_header *header;
    long status = 0;

    curl_easy_getinfo(exchange->easy, CURLINFO_RESPONSE_CODE, &status);
    if (status == 200)
        return WATZ_OK;
    if (status == 0)
        return unreachable_because(
            https, exchange->error[0] ? exchange->error : curl_easy_strerror(exchange->result));
    if (status / 100 == 4 &&
        curl_easy_header(exchange->easy, "Watz-Code", 0, CURLH_HEADER, -1, &header) == CURLHE_OK) {
        char *end;
        watz_code code = watz_refusal_code(strtoul(header->value, &end, 10));

        /* Only this side can stop the app. */
        return *end || code == WATZ_STOPPED ? WATZ_FAILED : code;
    }
    snprintf(https->problem, sizeof(https->problem), "The verifier answered HTTP %ld", status);
    return WATZ_UNREACHABLE;
}

watz_code watz_https_post(struct watz_https *https, const char *base, const char *path,
                          struct watz_bytes body, struct watz_exchange **exchange)
{
    char url[URL_MAX];
    watz_code code;

    *exchange = NULL;
    https->problem[0] = '\0';
    if (!base || !https->authority)
        return unreachable_because(https, "The settings name no verifier");
    if ((size_t)snprintf(url, sizeof(url), "%s%s", base, path) >= sizeof(url))
        return unreachable_because(https, "The verifier's URL is too long");

    struct watz_exchange *opened = calloc(1, sizeof(*opened));
    if (!opened)
        return WATZ_FAILED;
    opened->https = https;
    if (!start_client(https) || !(opened->easy = curl_easy_init()) ||
        !configure(opened, url, body) || curl_multi_add_handle(https->multi, opened->easy))
        code = unreachable_because(https, "libcurl could not be set up");
    else if ((code = fill(opened)) == WATZ_OK)
        code = judge_status(opened);

    if (code == WATZ_OK)
        *exchange = opened;
    else
        watz_https_end(opened);
    return code;
}

watz_code watz_https_read(struct watz_exchange *exchange, uint8_t *out, size_t capacity,
                          size_t *size)
{
    for (*size = 0; *size < capacity;) {
        watz_code code = fill(exchange);
        size_t count = exchange->end - exchange->start;

        if (code != WATZ_OK || count == 0)
            return code;
        if (count > capacity - *size)
            count = capacity - *size;
        memcpy(out + *size, exchange->buffer + exchange->start, count);
        exchange->start += count;
        *size += count;
    }
    return WATZ_OK;
}

void watz_https_end(struct watz_exchange *exchange)
{
    if (exchange && exchange->easy) {
        curl_multi_remove_handle(exchange->https->multi, exchange->easy);
        curl_easy_cleanup(exchange->easy);
    }
    free(exchange);
}

void watz_https_close(struct watz_https *https)
{
    curl_multi_cleanup(https->multi);
    curl_slist_free_all(https->headers);
    https->multi = NULL;
    https->headers = NULL;
}
