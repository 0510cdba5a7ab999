/* Checks the address that an app names, before it becomes part of a URL. */
#ifndef WATZ_DOOR_HOST_H
#define WATZ_DOOR_HOST_H

#include <stdbool.h>

/* A DNS name, an IPv4 address or an IPv6 address in brackets; then, optionally, ":PORT". */
bool watz_is_host(const char *text);

#endif
