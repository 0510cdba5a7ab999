#include "wire/writer.h"

#include <cbor.h>

static CborError append(void *token, const void *data, size_t size, CborEncoderAppendType type)
{
    struct watz_writer *writer = token;

    if (type == CborEncoderAppendStringData && !data)
        return CborNoError;
    if (writer->full || size > writer->capacity - writer->size) {
        writer->full = true;
        return CborErrorOutOfMemory;
    }
    memmove(writer->data + writer->size, data, size);
    writer->size += size;
    return CborNoError;
}

/* An encoder for one item. Its only failure is append()'s, which the writer remembers. */
static CborEncoder *attach(CborEncoder *encoder, struct watz_writer *writer)
{
    cbor_encoder_init_writer(encoder, append, writer);
    return encoder;
}

struct watz_writer watz_writer(uint8_t *buffer, size_t capacity)
{
    return (struct watz_writer){.data = buffer, .capacity = capacity};
}

watz_code watz_write_end(const struct watz_writer *writer, size_t *size)
{
    *size = writer->full ? 0 : writer->size;
    return writer->full ? WATZ_SHORT_BUFFER : WATZ_OK;
}

void watz_write_versioned(struct watz_writer *writer, size_t count)
{
    watz_write_array(writer, count);
    watz_write_uint(writer, 1);
}

void watz_write_array(struct watz_writer *writer, size_t count)
{
    CborEncoder encoder;
    CborEncoder items;

    cbor_encoder_create_array(attach(&encoder, writer), &items, count);
}

void watz_write_map(struct watz_writer *writer, size_t pairs)
{
    CborEncoder encoder;
    CborEncoder items;

    cbor_encoder_create_map(attach(&encoder, writer), &items, pairs);
}

void watz_write_tag(struct watz_writer *writer, uint64_t tag)
{
    CborEncoder encoder;

    cbor_encode_tag(attach(&encoder, writer), tag);
}

void watz_write_uint(struct watz_writer *writer, uint64_t value)
{
    CborEncoder encoder;

    cbor_encode_uint(attach(&encoder, writer), value);
}

void watz_write_int(struct watz_writer *writer, int64_t value)
{
    CborEncoder encoder;

    cbor_encode_int(attach(&encoder, writer), value);
}

void watz_write_bool(struct watz_writer *writer, bool value)
{
    CborEncoder encoder;

    cbor_encode_boolean(attach(&encoder, writer), value);
}

void watz_write_text(struct watz_writer *writer, struct watz_bytes text)
{
    CborEncoder encoder;

    cbor_encode_text_string(attach(&encoder, writer), (const char *)text.data, text.size);
}

void watz_write_bytes(struct watz_writer *writer, struct watz_bytes bytes)
{
    CborEncoder encoder;

    cbor_encode_byte_string(attach(&encoder, writer), bytes.data, bytes.size);
}

void watz_write_bytes_head(struct watz_writer *writer, size_t size)
{
    watz_write_bytes(writer, WATZ_BYTES(NULL, size));
}
