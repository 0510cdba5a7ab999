/* The calls of watz.h that receive a secret by name, piece by piece. */
#ifndef WATZ_RUNTIME_SECRETS_H
#define WATZ_RUNTIME_SECRETS_H

#include "runtime/imports.h"
#include "watz_codes.h"

watz_code watz_secret_open(WATZ_CALLER, uint32_t name_at, uint32_t name_size, uint32_t secret_at);
watz_code watz_secret_read(WATZ_CALLER, uint32_t handle, uint32_t buffer_at, uint32_t capacity,
                           uint32_t size_at);
watz_code watz_secret_close(WATZ_CALLER, uint32_t handle);
watz_code watz_secret_version(WATZ_CALLER, uint32_t name_at, uint32_t name_size,
                              uint32_t version_at);

#endif
