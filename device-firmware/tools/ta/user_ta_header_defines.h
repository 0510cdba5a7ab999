#ifndef USER_TA_HEADER_DEFINES_H
#define USER_TA_HEADER_DEFINES_H

/* clang-format off */
#define TA_UUID \
    {0x7a3f1c52, 0x9b0e, 0x4d67, {0xa1, 0x5c, 0x3e, 0x82, 0xd4, 0x6b, 0x90, TA_UUID_END}}
/* clang-format on */
#define TA_FLAGS 0
#define TA_STACK_SIZE (32 * 1024)
#define TA_DATA_SIZE (128 * 1024)

#endif
