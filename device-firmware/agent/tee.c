#include "agent/tee.h"

#include "wire/ta_commands.h"

#include <stdio.h>
#include <time.h>

#define START_FILES 3

static const TEEC_UUID ta_uuid = WATZ_TA_UUID;
static const TEEC_UUID stop_uuid = WATZ_STOP_UUID;
static _Thread_local char problem[96];

const char *tee_problem(void)
{
    return problem;
}

static watz_code judge(const char *step, TEEC_Result result)
{
    problem[0] = '\0';
    if (result == TEEC_SUCCESS)
        return WATZ_OK;
    snprintf(problem, sizeof(problem), "%s gave TEE error 0x%08x", step, result);
    return result == TEEC_ERROR_OUT_OF_MEMORY ? WATZ_OUT_OF_MEMORY : WATZ_TEE_UNAVAILABLE;
}

static watz_code open_session(struct tee *tee, const TEEC_UUID *uuid)
{
    *tee = (struct tee){0};

    watz_code code = judge("opening /dev/tee0", TEEC_InitializeContext(NULL, &tee->context));
    if (code != WATZ_OK)
        return code;
    code = judge("opening a session", TEEC_OpenSession(&tee->context, &tee->session, uuid,
                                                       TEEC_LOGIN_PUBLIC, NULL, NULL, NULL));
    if (code != WATZ_OK)
        TEEC_FinalizeContext(&tee->context);
    return code;
}

void tee_close(struct tee *tee)
{
    TEEC_CloseSession(&tee->session);
    if (tee->door.buffer)
        TEEC_ReleaseSharedMemory(&tee->door);
    TEEC_FinalizeContext(&tee->context);
}

/* Runs one command on an instance of its own. */
static watz_code call_once(const char *step, uint32_t command, TEEC_Operation *operation)
{
    struct tee tee;
    watz_code code = open_session(&tee, &ta_uuid);

    if (code != WATZ_OK)
        return code;
    code = judge(step, TEEC_InvokeCommand(&tee.session, command, operation, NULL));
    tee_close(&tee);
    return code;
}

watz_code tee_identify(struct board *board)
{
    TEEC_Operation operation = {
        .paramTypes = TEEC_PARAM_TYPES(TEEC_MEMREF_TEMP_OUTPUT, TEEC_MEMREF_TEMP_OUTPUT, TEEC_NONE,
                                       TEEC_NONE),
        .params = {{.tmpref = {board->attestation_key, WATZ_POINT_SIZE}},
                   {.tmpref = {board->fleet_root, WATZ_POINT_SIZE}}},
    };
    watz_code code = call_once("identifying the board", WATZ_TA_IDENTIFY, &operation);

    return code == WATZ_OK ? watz_device_id(board->attestation_key, board->id) : code;
}

watz_code tee_platform_evidence(const uint8_t anchor[WATZ_DIGEST_SIZE],
                                uint8_t evidence[WATZ_EVIDENCE_MAX], size_t *size)
{
    TEEC_Operation operation = {
        .paramTypes =
            TEEC_PARAM_TYPES(TEEC_MEMREF_TEMP_INPUT, TEEC_MEMREF_TEMP_OUTPUT, TEEC_NONE, TEEC_NONE),
        .params = {{.tmpref = {(void *)anchor, WATZ_DIGEST_SIZE}},
                   {.tmpref = {evidence, WATZ_EVIDENCE_MAX}}},
    };
    watz_code code = call_once("asking for evidence", WATZ_TA_ENROL, &operation);

    *size = code == WATZ_OK ? operation.params[1].tmpref.size : 0;
    return code;
}

watz_code tee_stop_app(struct watz_bytes name, bool *found)
{
    TEEC_Operation operation = {
        .paramTypes = TEEC_PARAM_TYPES(TEEC_MEMREF_TEMP_INPUT, TEEC_NONE, TEEC_NONE, TEEC_NONE),
        .params = {{.tmpref = {(void *)name.data, name.size}}},
    };
    struct tee tee;
    watz_code code = open_session(&tee, &stop_uuid);

    *found = false;
    if (code != WATZ_OK)
        return code;

    TEEC_Result result = TEEC_InvokeCommand(&tee.session, WATZ_STOP_APP, &operation, NULL);
    tee_close(&tee);
    *found = result == TEEC_SUCCESS;
    return judge("stopping the app", result == TEEC_ERROR_ITEM_NOT_FOUND ? TEEC_SUCCESS : result);
}

static TEEC_Value wall_clock(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);

    uint64_t nanoseconds = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    return (TEEC_Value){.a = (uint32_t)(nanoseconds >> 32), .b = (uint32_t)nanoseconds};
}

static watz_code load(struct tee *tee, const struct app_files *files)
{
    const struct watz_bytes inputs[START_FILES] = {files->key_list, files->launch, files->bundle};
    TEEC_SharedMemory shared[START_FILES];
    TEEC_Operation operation = {
        .paramTypes = TEEC_PARAM_TYPES(TEEC_MEMREF_WHOLE, TEEC_MEMREF_WHOLE, TEEC_MEMREF_WHOLE,
                                       TEEC_VALUE_INOUT),
    };
    watz_code code = WATZ_OK;
    size_t count;

    for (count = 0; count < START_FILES; count++) {
        shared[count] = (TEEC_SharedMemory){.buffer = (void *)inputs[count].data,
                                            .size = inputs[count].size,
                                            .flags = TEEC_MEM_INPUT};
        code = judge("sharing a file", TEEC_RegisterSharedMemory(&tee->context, &shared[count]));
        if (code != WATZ_OK)
            break;
        operation.params[count].memref.parent = &shared[count];
    }
    operation.params[START_FILES].value = wall_clock();
    if (code == WATZ_OK)
        code = judge("starting the app",
                     TEEC_InvokeCommand(&tee->session, WATZ_TA_START, &operation, NULL));
    while (count > 0)
        TEEC_ReleaseSharedMemory(&shared[--count]);
    return code == WATZ_OK ? (watz_code)operation.params[START_FILES].value.a : code;
}

watz_code tee_start(struct tee *tee, const struct app_files *files)
{
    watz_code code = open_session(tee, &ta_uuid);

    if (code != WATZ_OK)
        return code;
    tee->door.size = sizeof(struct watz_door_message);
    tee->door.flags = TEEC_MEM_INPUT | TEEC_MEM_OUTPUT;
    code = judge("sharing the door", TEEC_AllocateSharedMemory(&tee->context, &tee->door));
    if (code == WATZ_OK) {
        memset(tee->door.buffer, 0, sizeof(struct watz_door_header));
        code = load(tee, files);
    }
    if (code != WATZ_OK)
        tee_close(tee);
    return code;
}

watz_code tee_resume(struct tee *tee)
{
    TEEC_Operation operation = {
        .paramTypes = TEEC_PARAM_TYPES(TEEC_MEMREF_WHOLE, TEEC_NONE, TEEC_NONE, TEEC_NONE),
        .params = {{.memref = {.parent = &tee->door}}},
    };

    return judge("running the app",
                 TEEC_InvokeCommand(&tee->session, WATZ_TA_RESUME, &operation, NULL));
}
