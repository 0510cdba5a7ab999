/* The settings file that watzd and watzctl share. */
#ifndef WATZ_AGENT_SETTINGS_H
#define WATZ_AGENT_SETTINGS_H

#include "door/proxy.h"
#include "wire/identity.h"

#define SETTINGS_PATH "/etc/watz/watz.conf"
#define SETTING_MAX WATZ_PROXY_TEXT_MAX
#define STREAM_SETTINGS_MAX 64

/* From a line `stream APP.NAME = PATH`. */
struct stream_setting {
    char app[WATZ_NAME_MAX + 1]; /* "*" for any */
    char name[WATZ_NAME_MAX + 1];
    char path[SETTING_MAX];
};

/* An empty string is a setting that was not given. */
struct settings {
    char verifier[SETTING_MAX]; /* with no final slash */
    char authority[SETTING_MAX];
    char state[SETTING_MAX];
    char cgroup[SETTING_MAX];
    uint32_t app_user;  /* the number of a user, and of its group */
    uint32_t app_group; /* one more group, for the devices that streams are bound to; 0 for none */
    uint32_t log_rate;  /* bytes a second, for each app */
    uint32_t keepalive; /* seconds */
    uint32_t report_every; /* seconds */
    struct watz_proxy proxy;
    struct stream_setting streams[STREAM_SETTINGS_MAX];
    size_t stream_count;
};

/* With no path, reads SETTINGS_PATH if it exists. Prints the reason before it returns false. */
bool settings_read(const char *path, struct settings *settings);

/* The file that the app's stream is bound to, or NULL. A line that names the app comes first. */
const char *settings_stream_path(const struct settings *settings, struct watz_bytes app,
                                 const char *name);

#endif
