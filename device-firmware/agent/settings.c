#include "agent/settings.h"

#include "agent/files.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>

#define FILE_MAX 65536U
#define SCHEME "https://"

static char *trim(char *text)
{
    char *end = text + strlen(text);

    while (end > text && isspace((unsigned char)end[-1]))
        *--end = '\0';
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

static char *find_setting(struct settings *settings, const char *key)
{
    if (strcmp(key, "verifier") == 0)
        return settings->verifier;
    if (strcmp(key, "authority") == 0)
        return settings->authority;
    return strcmp(key, "state") == 0 ? settings->state : NULL;
}

/* Returns what is wrong with the line, if anything. */
static const char *read_line(char *line, struct settings *settings)
{
    if (line[0] == '\0' || line[0] == '#')
        return NULL;

    char *key = strsep(&line, "=");
    if (!line)
        return "write the line as `key = value`";

    char *setting = find_setting(settings, trim(key));
    char *value = trim(line);
    size_t size = strlen(value);
    if (!setting)
        return "the key is not one of verifier, authority and state";
    if (size >= SETTING_MAX)
        return "the value is over 511 bytes";
    if (setting == settings->verifier) {
        while (size > 0 && value[size - 1] == '/')
            value[--size] = '\0';
        if (strncmp(value, SCHEME, strlen(SCHEME)) != 0)
            return "the verifier must be an https:// URL";
    } else if (value[0] != '/') {
        return "the path must be absolute";
    }
    memcpy(setting, value, size + 1);
    return NULL;
}

static bool read_lines(const char *path, char *text, struct settings *settings)
{
    for (unsigned number = 1; text; number++) {
        const char *problem = read_line(trim(strsep(&text, "\n")), settings);

        if (problem) {
            warnx("%s, line %u: %s", path, number, problem);
            return false;
        }
    }
    if (settings->verifier[0] && !settings->authority[0]) {
        warnx("%s: set authority to the PEM file that vouches for the verifier", path);
        return false;
    }
    return true;
}

bool settings_read(const char *path, struct settings *settings)
{
    const char *file = path ? path : SETTINGS_PATH;
    struct watz_bytes content;

    *settings = (struct settings){.state = "/data/watz"};
    if (!file_read(file, FILE_MAX, &content)) {
        if (!path && errno == ENOENT)
            return true;
        warn("cannot read %s", file);
        return false;
    }

    bool done = read_lines(file, (char *)content.data, settings);
    file_free(content);
    return done;
}
