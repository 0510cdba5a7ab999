/* The settings file that watzd and watzctl share. */
#ifndef WATZ_AGENT_SETTINGS_H
#define WATZ_AGENT_SETTINGS_H

#include <stdbool.h>

#define SETTINGS_PATH "/etc/watz/watz.conf"
#define SETTING_MAX 512

/* An empty string is a setting that was not given. */
struct settings {
    char verifier[SETTING_MAX]; /* with no final slash */
    char authority[SETTING_MAX];
    char state[SETTING_MAX];
};

/* With no path, reads SETTINGS_PATH if it exists. Prints the reason before it returns false. */
bool settings_read(const char *path, struct settings *settings);

#endif
