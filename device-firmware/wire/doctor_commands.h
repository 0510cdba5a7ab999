/* What `watzctl doctor` can ask of OP-TEE's core. */
#ifndef WATZ_WIRE_DOCTOR_COMMANDS_H
#define WATZ_WIRE_DOCTOR_COMMANDS_H

/* clang-format off */
#define WATZ_DOCTOR_UUID \
    {0x7a3f1c52, 0x9b0e, 0x4d67, {0xa1, 0x5c, 0x3e, 0x82, 0xd4, 0x6b, 0x90, 0x1d}}
/* clang-format on */

/* Each has one parameter, an out value, whose `a` is 1 if the answer is yes. */
enum watz_doctor_question {
    WATZ_IS_BOOT_SECURE = 0,
    WATZ_IS_MEMORY_PROTECTED = 1,
    /* Asks the store itself, not the core's copy of a record. */
    WATZ_ARE_RECORDS_READABLE = 2,
};

#endif
