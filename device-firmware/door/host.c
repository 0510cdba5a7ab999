#include "door/host.h"

#include "wire/manifest.h"

#include <stdlib.h>

#define DIGITS "0123456789"
#define NAME_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-."
#define IPV6_CHARACTERS DIGITS "abcdefABCDEF:."

static bool is_port(const char *text)
{
    long port = strtol(text, NULL, 10);

    return text[strspn(text, DIGITS)] == '\0' && port >= 1 && port <= UINT16_MAX;
}

bool watz_is_host(const char *text)
{
    size_t size = strspn(text, NAME_CHARACTERS);

    if (text[0] == '[') {
        size_t inside = strspn(text + 1, IPV6_CHARACTERS);

        size = inside > 0 && text[1 + inside] == ']' ? inside + 2 : 0;
    }
    return size > 0 && strlen(text) <= WATZ_HOST_MAX &&
           (text[size] == '\0' || (text[size] == ':' && is_port(text + size + 1)));
}
