#include "rows.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CELLS_MAX (ROW_NUMBERS_MAX + 2)
/* Sums of such numbers stay finite. Genann asserts that it never sees NaN. */
#define NUMBER_MAX 1e15

struct cells {
    char separator;
    int count;
    char *text[CELLS_MAX];
};

size_t rows_line_size(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (text[i] == '\n' || text[i] == '\r')
            return i + 1;
    return 0;
}

const char *without_mark(const char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

/* Where a semicolon or a tab parts the cells, a comma can be a decimal mark. */
static char separator_of(const char *line)
{
    bool is_quoted = false;

    for (int commas = 0; *line && commas < 2; line++) {
        is_quoted ^= *line == '"';
        commas += !is_quoted && *line == ',';
        if (!is_quoted && (*line == ';' || *line == '\t'))
            return *line;
    }
    return ',';
}

static char *trimmed(char *text)
{
    size_t size = strlen(text);

    while (size && (text[size - 1] == ' ' || text[size - 1] == '\t'))
        text[--size] = '\0';
    return text + strspn(text, " ");
}

/* Splits in place, and drops the empty cells at the end. */
static const char *split(char *line, struct cells *cells)
{
    bool is_quoted = false;
    char *start = line, *out = line;
    int seen = 0;

    cells->separator = separator_of(line);
    cells->count = 0;
    for (bool is_last = false; !is_last; line++) {
        is_last = *line == '\0';
        if (*line == '"' && is_quoted && line[1] == '"') {
            *out++ = *line++;
        } else if (*line == '"') {
            is_quoted = !is_quoted;
        } else if (!is_last && (is_quoted || *line != cells->separator)) {
            *out++ = *line;
        } else {
            *out++ = '\0';
            start = trimmed(start);
            if (seen < CELLS_MAX)
                cells->text[seen++] = start;
            else if (*start)
                return "it has over 256 numbers";
            if (*start)
                cells->count = seen;
            start = out;
        }
    }
    return is_quoted ? "a quotation mark is not closed" : NULL;
}

static bool looks_like_number(const char *cell)
{
    return strpbrk(cell, "0123456789") && !cell[strspn(cell, "0123456789+-.,eE")] && *cell != 'e' &&
           *cell != 'E';
}

static const char *read_number(const char *cell, char separator, double *number)
{
    char copy[64], *end;

    if (!*cell)
        return "is empty";
    if (!looks_like_number(cell) || strlen(cell) >= sizeof(copy))
        return "is not a number";

    char *comma = strchr(memcpy(copy, cell, strlen(cell) + 1), ',');
    if (comma && separator != ';' && strspn(comma + 1, "0123456789") == 3)
        return "has a comma that may mark thousands; use a decimal point";
    if (comma)
        *comma = '.';
    *number = strtod(copy, &end);
    if (*end)
        return "is not a plain number, such as 1234.5";
    return fabs(*number) > NUMBER_MAX ? "is over 1e15" : NULL;
}

static const char *read_cells(const struct cells *cells, int first, struct row *row)
{
    static char fault[128];

    row->last = cells->text[cells->count - 1];
    row->ends_with_text = !looks_like_number(row->last);
    if (cells->count - first > ROW_NUMBERS_MAX + 1)
        return "it has over 256 numbers";
    for (int i = first; i < cells->count - row->ends_with_text; i++) {
        const char *cause =
            read_number(cells->text[i], cells->separator, &row->numbers[row->count++]);

        if (cause) {
            snprintf(fault, sizeof(fault), "cell %d %s", i + 1, cause);
            return fault;
        }
    }
    return row->count ? NULL : "it has no numbers; part them with commas, semicolons or tabs";
}

static bool has_number(const struct cells *cells)
{
    for (int i = 0; i < cells->count; i++)
        if (looks_like_number(cells->text[i]))
            return true;
    /* Such as numbers with only spaces between them. */
    return cells->count == 1 && strspn(cells->text[0], "0123456789+-. ") > 5;
}

const char *rows_read(struct rows *rows, const char *line, size_t size, struct row *row)
{
    static char copy[LINE_SIZE_MAX + 1];
    const bool is_rest_of_ending = rows->ended_with_cr && size == 1 && *line == '\n';
    char heading[sizeof(rows->header)];
    struct cells cells;

    row->count = 0;
    rows->line += !is_rest_of_ending;
    rows->ended_with_cr = size && line[size - 1] == '\r';
    if (size >= LINE_SIZE_MAX)
        return "it is over the limit of 16 KiB";
    if (memchr(line, '\0', size))
        return "it is not UTF-8 text; save the file as \"CSV UTF-8\"";
    memcpy(copy, line, size);
    copy[size] = '\0';
    copy[strcspn(copy, "\r\n")] = '\0';

    char *text = copy + (without_mark(copy) - copy);
    /* A spreadsheet's errors, such as #N/A, are no comments. */
    if (*text == '#' && !isupper((unsigned char)text[1]))
        return NULL;
    snprintf(heading, sizeof(heading), "%s", text);

    const char *fault = split(text, &cells);
    if (fault || cells.count == 0)
        return fault;
    /* Files that were joined repeat their heading. */
    if (!has_number(&cells) && (!rows->has_begun || strcmp(heading, rows->header) == 0)) {
        memcpy(rows->header, heading, sizeof(heading));
        /* As pandas and R write it. */
        rows->has_index_column = !*cells.text[0];
        return NULL;
    }
    rows->has_begun = true;
    return read_cells(&cells, rows->has_index_column, row);
}
