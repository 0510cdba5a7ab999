#include "samples.h"

#include "rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *find_class(struct samples *samples, const char *name, uint8_t *answer)
{
    int found = 0;

    while (found < samples->classes && strcasecmp(samples->names[found], name) != 0)
        found++;
    if (found == CLASSES_MAX)
        return "it brings a 257th class; the last cell must name a class";
    if (found == samples->classes) {
        if (strlen(name) >= CLASS_NAME_SIZE)
            return "its class has a name of over 63 bytes";
        memcpy(samples->names[samples->classes++], name, strlen(name) + 1);
    }
    *answer = (uint8_t)found;
    return strcmp(samples->names[found], name) == 0
               ? NULL
               : "its class is written with other capitals than before";
}

/* The arrays double each time the count reaches a power of two. */
static bool make_room(struct samples *samples)
{
    const size_t room = samples->count ? samples->count * 2 : 1;

    if (samples->count & (samples->count - 1))
        return true;

    double *measurements =
        reallocarray(samples->measurements, room, (size_t)samples->inputs * sizeof(double));
    if (!measurements)
        return false;
    samples->measurements = measurements;

    uint8_t *answers = realloc(samples->answers, room);
    if (answers)
        samples->answers = answers;
    return answers != NULL;
}

static const char *add(struct samples *samples, const struct row *row)
{
    const int inputs = row->count - !row->ends_with_text;

    if (inputs == 0 || (!row->ends_with_text && strpbrk(row->last, ".,")))
        return "it needs measurements, and then a class, as a name or a whole number";
    if (samples->count && inputs != samples->inputs)
        return "it has more or fewer cells than the samples before it";
    samples->inputs = inputs;
    if (!make_room(samples))
        return "the samples up to here fill the app's memory";
    memcpy(samples->measurements + samples->count * (size_t)inputs, row->numbers,
           (size_t)inputs * sizeof(double));
    return find_class(samples, row->last, &samples->answers[samples->count++]);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void sort_classes(struct samples *samples)
{
    uint8_t place[CLASSES_MAX] = {0};

    for (int one = 0; one < samples->classes; one++)
        for (int other = 0; other < samples->classes; other++)
            place[one] += compare_names(samples->names[other], samples->names[one]) < 0;
    for (size_t i = 0; i < samples->count; i++)
        samples->answers[i] = place[samples->answers[i]];
    qsort(samples->names, (size_t)samples->classes, CLASS_NAME_SIZE, compare_names);
}

const char *samples_read(const char *text, size_t size, struct samples *samples)
{
    static char message[192];
    struct rows rows = {0};
    struct row row;

    for (size_t taken; size; text += taken, size -= taken) {
        if (!(taken = rows_line_size(text, size)))
            taken = size;

        const char *fault = rows_read(&rows, text, taken, &row);
        if (fault || (row.count && (fault = add(samples, &row)))) {
            snprintf(message, sizeof(message), "line %lu: %s", rows.line, fault);
            return message;
        }
    }
    sort_classes(samples);
    return samples->classes < 2 ? "it needs samples of at least two classes" : NULL;
}
