#include "wire/reader.h"

#include <cbor.h>

struct head {
    CborType type;
    bool negative;
    uint64_t argument;
};

static size_t shortest_head_size(uint64_t argument)
{
    if (argument < 24)
        return 1;
    if (argument <= UINT8_MAX)
        return 2;
    if (argument <= UINT16_MAX)
        return 3;
    return argument <= UINT32_MAX ? 5 : 9;
}

static size_t actual_head_size(uint8_t initial_byte)
{
    unsigned info = initial_byte & 31U;

    return info < 24 ? 1 : 1 + ((size_t)1 << (info - 24));
}

static bool get_argument(const CborValue *value, uint64_t *argument)
{
    size_t length = 0;
    CborError error;

    switch (cbor_value_get_type(value)) {
    case CborIntegerType:
        return cbor_value_get_raw_integer(value, argument) == CborNoError;
    case CborTagType:
        return cbor_value_get_tag(value, argument) == CborNoError;
    case CborByteStringType:
    case CborTextStringType:
        error = cbor_value_get_string_length(value, &length);
        break;
    case CborArrayType:
        error = cbor_value_get_array_length(value, &length);
        break;
    case CborMapType:
        error = cbor_value_get_map_length(value, &length);
        break;
    default:
        return false;
    }
    *argument = length;
    return error == CborNoError;
}

static struct watz_bytes take(struct watz_reader *reader, uint64_t size)
{
    struct watz_bytes taken = {reader->rest.data, 0};

    watz_read_require(reader, size <= reader->rest.size);
    if (reader->code == WATZ_OK) {
        taken.size = (size_t)size;
        reader->rest.data += taken.size;
        reader->rest.size -= taken.size;
    }
    return taken;
}

/* tinycbor decodes one head at a time; the caller's format gives the nesting. */
static struct head read_head(struct watz_reader *reader)
{
    struct head head = {.type = CborInvalidType};
    uint64_t argument = 0;
    CborParser parser;
    CborValue value;

    if (reader->code != WATZ_OK)
        return head;
    if (reader->rest.size == 0 ||
        cbor_parser_init(reader->rest.data, reader->rest.size, 0, &parser, &value) != CborNoError ||
        !get_argument(&value, &argument) ||
        actual_head_size(reader->rest.data[0]) != shortest_head_size(argument)) {
        reader->code = WATZ_MALFORMED;
        return head;
    }
    take(reader, shortest_head_size(argument));
    head.type = cbor_value_get_type(&value);
    head.negative = cbor_value_is_negative_integer(&value);
    head.argument = argument;
    return head;
}

static uint64_t read_argument(struct watz_reader *reader, CborType type, uint64_t min, uint64_t max)
{
    struct head head = read_head(reader);

    watz_read_require(reader, head.type == type && !head.negative && head.argument >= min &&
                                  head.argument <= max);
    return reader->code == WATZ_OK ? head.argument : 0;
}

/* The size of the character that `text` starts with, or 0 if RFC 3629 forbids it. */
static size_t character_size(const uint8_t *text, size_t size)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t count = 0;

    if (text[0] < 0x80)
        return 1;
    while (count <= 4 && (text[0] & (0x80U >> count)))
        count++;
    if (count < 2 || count > 4 || count > size)
        return 0;

    uint32_t point = text[0] & (0x7fU >> count);
    for (size_t i = 1; i < count; i++) {
        if ((text[i] & 0xc0U) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3fU);
    }
    if (point < smallest[count] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
        return 0;
    return count;
}

static bool is_utf8(struct watz_bytes text)
{
    for (size_t at = 0, step = 0; at < text.size; at += step)
        if ((step = character_size(text.data + at, text.size - at)) == 0)
            return false;
    return true;
}

struct watz_reader watz_reader(struct watz_bytes input)
{
    return (struct watz_reader){input, WATZ_OK};
}

watz_code watz_read_end(const struct watz_reader *reader)
{
    return reader->code == WATZ_OK && reader->rest.size != 0 ? WATZ_MALFORMED : reader->code;
}

void watz_read_require(struct watz_reader *reader, bool condition)
{
    if (reader->code == WATZ_OK && !condition)
        reader->code = WATZ_MALFORMED;
}

void watz_read_versioned(struct watz_reader *reader, size_t count)
{
    size_t found = watz_read_array(reader, 1, SIZE_MAX);
    uint64_t version = watz_read_uint(reader);

    /* Another version may well have another length, so the version decides first. */
    if (reader->code == WATZ_OK && version != 1)
        reader->code = WATZ_UNSUPPORTED_VERSION;
    watz_read_require(reader, found == count);
}

size_t watz_read_array(struct watz_reader *reader, size_t min, size_t max)
{
    return (size_t)read_argument(reader, CborArrayType, min, max);
}

void watz_read_map(struct watz_reader *reader, size_t pairs)
{
    read_argument(reader, CborMapType, pairs, pairs);
}

void watz_read_tag(struct watz_reader *reader, uint64_t tag)
{
    read_argument(reader, CborTagType, tag, tag);
}

uint64_t watz_read_uint(struct watz_reader *reader)
{
    return read_argument(reader, CborIntegerType, 0, UINT64_MAX);
}

bool watz_read_bool(struct watz_reader *reader)
{
    static const uint8_t encoded_false = 0xf4, encoded_true = 0xf5;
    const struct watz_bytes byte = take(reader, 1);
    const uint8_t found = byte.size ? byte.data[0] : 0;

    watz_read_require(reader, found == encoded_false || found == encoded_true);
    return found == encoded_true;
}

struct watz_bytes watz_read_bytes(struct watz_reader *reader, size_t min, size_t max)
{
    return take(reader, read_argument(reader, CborByteStringType, min, max));
}

struct watz_bytes watz_read_text(struct watz_reader *reader, size_t min, size_t max)
{
    struct watz_bytes text = take(reader, read_argument(reader, CborTextStringType, min, max));

    watz_read_require(reader, is_utf8(text));
    return text;
}

const uint8_t *watz_read_fixed(struct watz_reader *reader, size_t size)
{
    return watz_read_bytes(reader, size, size).data;
}

void watz_expect_int(struct watz_reader *reader, int64_t value)
{
    struct head head = read_head(reader);
    uint64_t argument = value < 0 ? ~(uint64_t)value : (uint64_t)value;

    watz_read_require(reader, head.type == CborIntegerType && head.negative == (value < 0) &&
                                  head.argument == argument);
}

void watz_expect_text(struct watz_reader *reader, const char *text)
{
    struct watz_bytes found = watz_read_text(reader, 0, SIZE_MAX);

    watz_read_require(reader, watz_bytes_equal(found, watz_text(text)));
}

struct watz_list watz_read_list(struct watz_reader *reader, size_t min, size_t max,
                                void (*read_item)(struct watz_reader *reader))
{
    struct watz_list list = {.count = watz_read_array(reader, min, max)};

    list.encoded = reader->rest;
    for (size_t i = 0; i < list.count && reader->code == WATZ_OK; i++)
        read_item(reader);
    list.encoded.size -= reader->rest.size;
    return list;
}

bool watz_list_next(struct watz_list *list, struct watz_bytes *item)
{
    struct watz_reader reader = watz_reader(list->encoded);

    if (list->count == 0)
        return false;
    *item = take(&reader, read_head(&reader).argument);
    list->encoded = reader.rest;
    list->count--;
    return reader.code == WATZ_OK;
}

bool watz_list_contains(struct watz_list list, struct watz_bytes item)
{
    struct watz_bytes candidate;

    while (watz_list_next(&list, &candidate))
        if (watz_bytes_equal(candidate, item))
            return true;
    return false;
}
