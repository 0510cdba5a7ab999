#include "agent/settings.h"

#include "agent/files.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define FILE_MAX 65536U
#define SCHEME "https://"
#define PROXY_SCHEME "http://"
#define STREAM_KEY "stream "
#define ANY_APP "*"
#define NOBODY 65534U
#define SHORTEST_PERIOD_S 5U
/* The verifier takes a board that misses two such reports to be away. */
#define LONGEST_PERIOD_S 2400U
/* Under the idle limits that are common in NAT gateways, from four minutes up. */
#define KEEPALIVE_S 220U

static char *trim(char *text)
{
    char *end = text + strlen(text);

    while (end > text && isspace((unsigned char)end[-1]))
        *--end = '\0';
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

/* Each of these returns what is wrong, if anything. */

static const char *read_text(const char *value, char setting[SETTING_MAX])
{
    snprintf(setting, SETTING_MAX, "%s", value);
    return NULL;
}

static const char *read_path(const char *value, char setting[SETTING_MAX])
{
    return value[0] == '/' ? read_text(value, setting) : "the path must be absolute";
}

static const char *read_url(char *value, char setting[SETTING_MAX])
{
    for (size_t size = strlen(value); size > 0 && value[size - 1] == '/';)
        value[--size] = '\0';
    if (strncmp(value, SCHEME, strlen(SCHEME)) != 0)
        return "the verifier must be an https:// URL";
    return read_text(value, setting);
}

static const char *read_proxy(const char *value, char setting[SETTING_MAX])
{
    /* The URL can appear in the log. */
    if (strchr(value, '@'))
        return "give the proxy's user and password as proxy_user and proxy_password";
    if (strncmp(value, PROXY_SCHEME, strlen(PROXY_SCHEME)) != 0)
        return "write the proxy as http://HOST:PORT";
    return read_text(value, setting);
}

static const char *read_number(const char *value, uint32_t *setting)
{
    char *end;
    const unsigned long long number = strtoull(value, &end, 10);

    if (!isdigit((unsigned char)value[0]) || *end || number >= UINT32_MAX)
        return "the value must be a whole number, below 4294967295";
    *setting = (uint32_t)number;
    return NULL;
}

static const char *read_period(const char *value, uint32_t *setting)
{
    if (read_number(value, setting) || *setting < SHORTEST_PERIOD_S || *setting > LONGEST_PERIOD_S)
        return "the value must be from 5 to 2400 seconds";
    return NULL;
}

static const char *read_stream(char *name, const char *value, struct settings *settings)
{
    const char *app = strsep(&name, ".");

    if (!name || !watz_is_name(watz_text(name)) ||
        (strcmp(app, ANY_APP) != 0 && !watz_is_name(watz_text(app))))
        return "write the line as `stream APP.NAME = PATH`, where APP may be *";
    if (settings->stream_count == STREAM_SETTINGS_MAX)
        return "the limit is 64 streams";

    struct stream_setting *stream = &settings->streams[settings->stream_count++];
    snprintf(stream->app, sizeof(stream->app), "%s", app);
    snprintf(stream->name, sizeof(stream->name), "%s", name);
    return read_path(value, stream->path);
}

static const char *read_line(char *line, struct settings *settings)
{
    if (line[0] == '\0' || line[0] == '#')
        return NULL;

    char *key = trim(strsep(&line, "="));
    if (!line)
        return "write the line as `key = value`";

    char *value = trim(line);
    if (strlen(value) >= SETTING_MAX)
        return "the value is over 511 bytes";
    if (strcmp(key, "verifier") == 0)
        return read_url(value, settings->verifier);
    if (strcmp(key, "authority") == 0)
        return read_path(value, settings->authority);
    if (strcmp(key, "state") == 0)
        return read_path(value, settings->state);
    if (strcmp(key, "cgroup") == 0)
        return read_path(value, settings->cgroup);
    if (strcmp(key, "app_user") == 0)
        return read_number(value, &settings->app_user);
    if (strcmp(key, "app_group") == 0)
        return read_number(value, &settings->app_group);
    if (strcmp(key, "log_rate") == 0)
        return read_number(value, &settings->log_rate);
    if (strcmp(key, "keepalive") == 0)
        return read_period(value, &settings->keepalive);
    if (strcmp(key, "report_every") == 0)
        return read_period(value, &settings->report_every);
    if (strcmp(key, "proxy") == 0)
        return read_proxy(value, settings->proxy.url);
    if (strcmp(key, "proxy_user") == 0)
        return read_text(value, settings->proxy.user);
    if (strcmp(key, "proxy_password") == 0)
        return read_text(value, settings->proxy.password);
    if (strncmp(key, STREAM_KEY, strlen(STREAM_KEY)) == 0)
        return read_stream(trim(key + strlen(STREAM_KEY)), value, settings);
    return "the key is not one of verifier, authority, state, cgroup, app_user, app_group, "
           "log_rate, keepalive, report_every, proxy, proxy_user, proxy_password and stream";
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
    if (settings->proxy.password[0] && !settings->proxy.user[0]) {
        warnx("%s: proxy_password needs proxy_user", path);
        return false;
    }
    return true;
}

bool settings_read(const char *path, struct settings *settings)
{
    const char *file = path ? path : SETTINGS_PATH;
    struct watz_bytes content;

    *settings = (struct settings){
        .state = "/data/watz",
        .cgroup = "/sys/fs/cgroup/watz",
        .app_user = NOBODY,
        .log_rate = 65536,
        .keepalive = KEEPALIVE_S,
        .report_every = LONGEST_PERIOD_S,
    };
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

const char *settings_stream_path(const struct settings *settings, struct watz_bytes app,
                                 const char *name)
{
    const char *for_any_app = NULL;

    for (size_t i = 0; i < settings->stream_count; i++) {
        const struct stream_setting *stream = &settings->streams[i];

        if (strcmp(stream->name, name) != 0)
            continue;
        if (watz_bytes_equal(watz_text(stream->app), app))
            return stream->path;
        if (strcmp(stream->app, ANY_APP) == 0)
            for_any_app = stream->path;
    }
    return for_any_app;
}
