#include "readings.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static enum readings_event take_line(struct readings *readings, size_t size, struct row *row)
{
    const char *line = readings->text + readings->start;
    const bool is_rest_of_long_line = readings->is_in_long_line;

    readings->start += size;
    readings->is_in_long_line = size == sizeof(readings->text) && !rows_line_size(line, size);
    if (is_rest_of_long_line)
        return READINGS_NOTHING;

    /* A name after the measurements is passed over, so that a data set can be played back. */
    const char *fault = rows_read(&readings->rows, line, size, row);
    if (!fault && row->count == readings->inputs)
        return READINGS_ROW;
    if (fault)
        fprintf(stderr, "Line %lu is skipped: %s.\n", readings->rows.line, fault);
    else if (row->count)
        fprintf(stderr, "Line %lu is skipped: it has %d numbers, not %d.\n", readings->rows.line,
                row->count, readings->inputs);
    readings->skipped += fault || row->count;
    return READINGS_NOTHING;
}

static enum readings_event at_end(struct readings *readings, struct row *row)
{
    const bool is_quiet = readings->was_at_end;

    readings->was_at_end = true;
    /* A writer may be in the middle of a line, so one with no ending waits a turn. */
    if (readings->end)
        return is_quiet ? take_line(readings, readings->end, row) : READINGS_NOTHING;
    /* The next writer of a FIFO may bring a heading of its own. */
    readings->rows.has_begun = readings->is_in_long_line = false;
    return READINGS_END;
}

enum readings_event readings_next(struct readings *readings, int wait_seconds, struct row *row)
{
    const size_t held = readings->end - readings->start;
    const size_t line_size = rows_line_size(readings->text + readings->start, held);

    if (line_size || held == sizeof(readings->text))
        return take_line(readings, line_size ? line_size : held, row);
    memmove(readings->text, readings->text + readings->start, held);
    readings->start = 0;
    readings->end = held;

    /* At its end, a stream always polls as ready. */
    if (readings->was_at_end)
        sleep(1);
    else
        poll(&(struct pollfd){.fd = readings->fd, .events = POLLIN}, 1, wait_seconds * 1000);

    const ssize_t size = read(readings->fd, readings->text + held, sizeof(readings->text) - held);
    if (size == 0)
        return at_end(readings, row);
    if (size < 0 && errno != EAGAIN)
        return READINGS_FAILED;
    readings->was_at_end = false;
    readings->end += size > 0 ? (size_t)size : 0;
    return READINGS_NOTHING;
}
