/* The HTTP proxy through which the board reaches its servers. */
#ifndef WATZ_DOOR_PROXY_H
#define WATZ_DOOR_PROXY_H

#define WATZ_PROXY_TEXT_MAX 512

struct watz_proxy {
    char url[WATZ_PROXY_TEXT_MAX];  /* empty: whatever `https_proxy` says, if anything */
    char user[WATZ_PROXY_TEXT_MAX]; /* empty: it needs no password */
    char password[WATZ_PROXY_TEXT_MAX];
};

#endif
