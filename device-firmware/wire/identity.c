#include "wire/identity.h"

#define RUN_PREFIX "_run-"
#define RUN_PREFIX_SIZE (sizeof(RUN_PREFIX) - 1)
#define RUN_DIGITS 16U

watz_code watz_device_id(const uint8_t attestation_key[WATZ_POINT_SIZE],
                         uint8_t device_id[WATZ_DEVICE_ID_SIZE])
{
    return watz_point_id(attestation_key, device_id, WATZ_DEVICE_ID_SIZE);
}

static bool is_digit_or_letter(uint8_t c, uint8_t last_letter)
{
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= last_letter);
}

bool watz_is_name(struct watz_bytes text)
{
    if (text.size == 0 || text.size > WATZ_NAME_MAX || !is_digit_or_letter(text.data[0], 'z'))
        return false;
    for (size_t i = 1; i < text.size; i++)
        if (!is_digit_or_letter(text.data[i], 'z') && text.data[i] != '_' && text.data[i] != '-')
            return false;
    return true;
}

bool watz_is_app_name(struct watz_bytes text)
{
    if (text.size != RUN_PREFIX_SIZE + RUN_DIGITS ||
        memcmp(text.data, RUN_PREFIX, RUN_PREFIX_SIZE) != 0)
        return watz_is_name(text);
    for (size_t i = RUN_PREFIX_SIZE; i < text.size; i++)
        if (!is_digit_or_letter(text.data[i], 'f'))
            return false;
    return true;
}

struct watz_bytes watz_identity_app(const struct watz_identity *identity)
{
    const char *end = memchr(identity->app, '\0', sizeof(identity->app));

    return WATZ_BYTES(identity->app, end ? (size_t)(end - identity->app) : 0);
}
