/*
 * For tests and benchmarks: calls any TA as root could, and prints the TA's answer, then the
 * result. usage: tee-call UUID COMMAND [NUMBER]
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tee_client_api.h>

static unsigned long hex_field(const char *text, size_t start, size_t digits)
{
    char field[9] = {0};

    memcpy(field, text + start, digits);
    return strtoul(field, NULL, 16);
}

static TEEC_UUID parse_uuid(const char *text)
{
    TEEC_UUID uuid = {hex_field(text, 0, 8), hex_field(text, 9, 4), hex_field(text, 14, 4), {0}};

    for (size_t i = 0; i < sizeof(uuid.clockSeqAndNode); i++)
        uuid.clockSeqAndNode[i] = hex_field(text, (i < 2 ? 19 : 20) + 2 * i, 2);
    return uuid;
}

int main(int argc, char **argv)
{
    static char answer[65536];
    TEEC_Context context;
    TEEC_Session session;

    if (argc < 3 || argc > 4 || strlen(argv[1]) != 36 || TEEC_InitializeContext(NULL, &context))
        return 2;

    /* Allocated memory, so that what a TA wrote before it died can still be read. */
    TEEC_SharedMemory shared = {.size = sizeof(answer) - 1,
                                .flags = TEEC_MEM_INPUT | TEEC_MEM_OUTPUT};
    if (TEEC_AllocateSharedMemory(&context, &shared))
        return 2;
    memset(shared.buffer, 0, shared.size);

    const TEEC_UUID uuid = parse_uuid(argv[1]);
    TEEC_Result result =
        TEEC_OpenSession(&context, &session, &uuid, TEEC_LOGIN_PUBLIC, NULL, NULL, NULL);
    if (result != TEEC_SUCCESS) {
        printf("open=%x\n", result);
        return 0;
    }

    TEEC_Operation operation = {
        .paramTypes = TEEC_PARAM_TYPES(TEEC_MEMREF_WHOLE, TEEC_VALUE_INPUT, TEEC_NONE, TEEC_NONE),
        .params = {{.memref = {.parent = &shared}},
                   {.value = {argc == 4 ? strtoul(argv[3], NULL, 0) : 0, 0}}},
    };
    result = TEEC_InvokeCommand(&session, strtoul(argv[2], NULL, 0), &operation, NULL);
    memcpy(answer, shared.buffer, sizeof(answer) - 1);
    printf("%sresult=%x\n", answer, result);
    TEEC_CloseSession(&session);
    return 0;
}
