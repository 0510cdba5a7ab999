/* Why a call on the volume failed. The numbers are WASI's. */
#ifndef WATZ_VOLUME_ERROR_H
#define WATZ_VOLUME_ERROR_H

typedef enum {
    VOLUME_OK = 0,
    VOLUME_EBUSY = 10,
    VOLUME_EEXIST = 20,
    VOLUME_EFBIG = 22,
    VOLUME_EINVAL = 28,
    VOLUME_EIO = 29,
    VOLUME_EISDIR = 31,
    VOLUME_ELOOP = 32,
    VOLUME_EMFILE = 33,
    VOLUME_EMLINK = 34,
    VOLUME_ENAMETOOLONG = 37,
    VOLUME_ENOENT = 44,
    VOLUME_ENOMEM = 48,
    VOLUME_ENOSPC = 51,
    VOLUME_ENOTDIR = 54,
    VOLUME_ENOTEMPTY = 55,
    VOLUME_EPERM = 63,
} volume_error;

#define VOLUME_TRY(call)                                                                           \
    do {                                                                                           \
        const volume_error tried = (call);                                                         \
        if (tried != VOLUME_OK)                                                                    \
            return tried;                                                                          \
    } while (0)

#endif
