#include "door/address.h"

#include "door/host.h"
#include "door/streams.h"
#include "wire/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SCHEME_SIZE (sizeof("tcp://") - 1)

struct query {
    int type;
    char host[WATZ_ADDRESS_MAX];
    char port[WATZ_ADDRESS_MAX];
    int answer_fd;
};

static bool parse(const char *text, struct query *query)
{
    const bool is_tcp = strncmp(text, "tcp://", SCHEME_SIZE) == 0;

    if (!is_tcp && strncmp(text, "udp://", SCHEME_SIZE) != 0)
        return false;

    const char *host = text + SCHEME_SIZE;
    const char *colon = strrchr(host, ':');
    if (!watz_is_host(host) || !colon || strchr(colon, ']'))
        return false;

    const int bracket = host[0] == '[';
    query->type = is_tcp ? SOCK_STREAM : SOCK_DGRAM;
    snprintf(query->host, sizeof(query->host), "%.*s", (int)(colon - host) - 2 * bracket,
             host + bracket);
    snprintf(query->port, sizeof(query->port), "%s", colon + 1);
    return true;
}

static void look_up(const struct query *query, int flags, struct watz_address *address)
{
    const struct addrinfo hints = {.ai_flags = flags | AI_NUMERICSERV, .ai_socktype = query->type};
    struct addrinfo *list;

    *address = (struct watz_address){.type = query->type};
    if (getaddrinfo(query->host, query->port, &hints, &list) != 0)
        return;
    for (struct addrinfo *at = list; at && address->count < WATZ_ENDPOINTS_MAX; at = at->ai_next)
        if (at->ai_addrlen <= sizeof(union watz_endpoint))
            memcpy(&address->endpoints[address->count++], at->ai_addr, at->ai_addrlen);
    freeaddrinfo(list);
}

/* It owns the query, as nobody waits for it after a stop. */
static void *answer(void *context)
{
    struct query *query = context;
    struct watz_address address;

    look_up(query, 0, &address);
    watz_stream_write(query->answer_fd, -1, WATZ_BYTES(&address, sizeof(address)));
    close(query->answer_fd);
    free(query);
    return NULL;
}

/* Nothing interrupts getaddrinfo(), so it has a thread of its own. */
static watz_code look_up_name(const struct query *query, int stop_fd, struct watz_address *address)
{
    struct query *copy = malloc(sizeof(*copy));
    watz_code code = WATZ_FAILED;
    pthread_t thread;
    size_t size;
    int ends[2];

    if (!copy || pipe2(ends, O_CLOEXEC) < 0) {
        free(copy);
        return WATZ_FAILED;
    }
    *copy = *query;
    copy->answer_fd = ends[1];
    if (pthread_create(&thread, NULL, answer, copy) == 0) {
        pthread_detach(thread);
        /* The answer is smaller than PIPE_BUF, so it arrives whole. */
        code = watz_stream_read(ends[0], stop_fd, 0, (uint8_t *)address, sizeof(*address), &size);
    } else {
        close(ends[1]);
        free(copy);
    }
    close(ends[0]);
    return code;
}

watz_code watz_address_resolve(const char *text, int stop_fd, struct watz_address *address)
{
    struct query query = {0};
    watz_code code;

    if (strlen(text) > WATZ_ADDRESS_MAX || !parse(text, &query))
        return WATZ_BAD_ARGUMENT;
    look_up(&query, AI_NUMERICHOST, address);
    if (address->count == 0 && (code = look_up_name(&query, stop_fd, address)) != WATZ_OK)
        return code;
    return address->count ? WATZ_OK : watz_error_code(EHOSTUNREACH);
}
