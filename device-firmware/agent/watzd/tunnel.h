/*
 * The TLS connection to the broker. libmosquitto knows no HTTP proxy, and blocks to look up a
 * name; so a child holds the connection, through libcurl, and passes the bytes on.
 */
#ifndef WATZD_TUNNEL_H
#define WATZD_TUNNEL_H

#include "agent/watzd/enrol.h"

#include <sys/types.h>

/* Smaller than PIPE_BUF, so it arrives whole. */
struct tunnel_news {
    bool has_reached;  /* the broker, even if TLS then failed */
    char problem[128]; /* empty: the tunnel is open */
};

struct tunnel {
    pid_t pid; /* 0 when there is none */
    int news_fd;
};

/* Call early in main(). In a tunnel's process, it does not return. */
void tunnel_take_over(int argc, char **argv);

/* Joins the socket to the broker. False sets errno. */
bool tunnel_open(struct tunnel *tunnel, int socket, const struct broker_address *address,
                 const struct watz_proxy *proxy);

/* False if there is none yet. A problem is told before the socket is closed. */
bool tunnel_read_news(const struct tunnel *tunnel, struct tunnel_news *news);

void tunnel_close(struct tunnel *tunnel);

#endif
