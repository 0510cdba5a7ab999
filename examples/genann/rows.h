/* Reads rows of numbers from CSV, as programs and spreadsheets save it, one line at a time. */
#ifndef ROWS_H
#define ROWS_H

#include <stdbool.h>
#include <stddef.h>

#define ROW_NUMBERS_MAX 256
#define LINE_SIZE_MAX 16384

/* Starts as zeros, for each file. */
struct rows {
    unsigned long line; /* the number of the last one */
    bool ended_with_cr;
    bool has_index_column;
    char header[256];
    bool has_begun;
};

struct row {
    int count; /* of numbers; 0 for a blank line, a comment, or a heading */
    double numbers[ROW_NUMBERS_MAX + 1];
    const char *last; /* the last cell as text, valid until the next call */
    bool ends_with_text;
};

/* The size of the first line with its ending, or 0 if `text` holds no ending. */
size_t rows_line_size(const char *text, size_t size);

/* Takes a line with any ending. Returns NULL, or what is wrong with it, which quotes none of it. */
const char *rows_read(struct rows *rows, const char *line, size_t size, struct row *row);

/* `text` without the byte order mark that some editors put first. */
const char *without_mark(const char *text);

#endif
