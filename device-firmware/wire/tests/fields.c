#include "wire/tests/fields.h"

#include "wire/crypto.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define WORDS_MAX 2048

static struct word {
    const char *name;
    const char *value;
    uint8_t *decoded;
} line[WORDS_MAX];
static size_t word_count;

void fields_open(char *words)
{
    for (word_count = 0; words && *words && word_count < WORDS_MAX; word_count++) {
        char *value = strsep(&words, " ");
        const char *name = strsep(&value, "=");

        line[word_count] = (struct word){name, value ? value : "", NULL};
    }
}

void fields_close(void)
{
    for (size_t i = 0; i < word_count; i++)
        free(line[i].decoded);
}

size_t field_count(const char *name)
{
    size_t count = 0;

    for (size_t i = 0; i < word_count; i++)
        count += strcmp(line[i].name, name) == 0;
    return count;
}

static struct word *find(const char *name, size_t index)
{
    for (size_t i = 0; i < word_count; i++)
        if (strcmp(line[i].name, name) == 0 && index-- == 0)
            return &line[i];
    errx(EXIT_FAILURE, "the line lacks %s", name);
}

static int digit(char c)
{
    return c <= '9' ? c - '0' : c - 'a' + 10;
}

struct watz_bytes field_at(const char *name, size_t index)
{
    struct word *word = find(name, index);
    size_t size = strlen(word->value) / 2;

    if (!word->decoded && size > 0) {
        if (!(word->decoded = malloc(size)))
            err(EXIT_FAILURE, "%s", name);
        for (size_t i = 0; i < size; i++)
            word->decoded[i] =
                (uint8_t)(digit(word->value[2 * i]) << 4 | digit(word->value[2 * i + 1]));
    }
    return WATZ_BYTES(word->decoded, size);
}

struct watz_bytes field(const char *name)
{
    return field_at(name, 0);
}

void field_copy(const char *name, void *out, size_t capacity)
{
    struct watz_bytes value = field(name);

    if (value.size > capacity)
        errx(EXIT_FAILURE, "%s is too long", name);
    if (value.size > 0)
        memcpy(out, value.data, value.size);
}

uint64_t number_at(const char *name, size_t index)
{
    return strtoull(find(name, index)->value, NULL, 10);
}

uint64_t number(const char *name)
{
    return number_at(name, 0);
}

void print_field(const char *name, struct watz_bytes value)
{
    printf("%s=", name);
    for (size_t i = 0; i < value.size; i++) {
        putchar("0123456789abcdef"[value.data[i] >> 4]);
        putchar("0123456789abcdef"[value.data[i] & 15]);
    }
    putchar(' ');
}

void print_digest(const char *name, const uint8_t *digest)
{
    print_field(name, WATZ_BYTES(digest, WATZ_DIGEST_SIZE));
}

void print_list(const char *name, struct watz_list list)
{
    struct watz_bytes item;

    while (watz_list_next(&list, &item))
        print_field(name, item);
}

void print_number(const char *name, uint64_t value)
{
    printf("%s=%" PRIu64 " ", name, value);
}
