#include "agent/trap_report.h"

#include "door/streams.h"
#include "wire/mqtt.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define REPORT_MAX 8192U

void trap_report(const struct watz_door_settings *settings, const char *cause,
                 struct watz_bytes payload)
{
    char report[REPORT_MAX];
    size_t size = (size_t)snprintf(report, sizeof(report), "%.32s: trapped: %.*s\n",
                                   program_invocation_short_name, (int)WATZ_DETAIL_MAX, cause);

    /* The names in a stack are the module's own text, and this reaches terminals. */
    for (size_t i = strnlen((const char *)payload.data, payload.size) + 1;
         i < payload.size && size < sizeof(report); i++) {
        const uint8_t byte = payload.data[i];

        report[size++] = (char)(byte == '\n' || (byte >= ' ' && byte <= '~') ? byte : '?');
    }
    watz_stream_write(settings->streams[STDERR_FILENO], settings->stop_fd,
                      WATZ_BYTES(report, size));
}
