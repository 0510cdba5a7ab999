/* A TA that tee-call can call. */
#ifndef WATZ_TOOL_TA_H
#define WATZ_TOOL_TA_H

#include <tee_internal_api.h>

/* The TA defines this. */
TEE_Result tool_ta_run(uint32_t command, uint32_t number);

/* Adds the line NAME=HEX to what tee-call prints. */
void tool_ta_say(const char *name, uint64_t value);
void tool_ta_say_bytes(const char *name, const uint8_t *bytes, size_t size);

#endif
