/* How each connection to the fleet's servers is made, whatever then goes through it. */
#ifndef WATZ_DOOR_TLS_H
#define WATZ_DOOR_TLS_H

#include "door/proxy.h"

#include <curl/curl.h>
#include <stdbool.h>

/* `authority` is the path of the only certificates that are trusted. `proxy` may be NULL. */
bool watz_tls_configure(CURL *easy, const char *url, const char *authority,
                        const struct watz_proxy *proxy);

#endif
