#include "agent/tee.h"

#include "door/clock.h"
#include "wire/launch.h"
#include "wire/standing.h"
#include "wire/ta_commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <tee_client_api.h>

#define START_FILES 3

struct session {
    TEEC_Context context;
    TEEC_Session session;
};

struct tee_link {
    struct session app;
    /* Opened at the start, as the process cannot open /dev/tee0 once it is unprivileged. */
    struct session stopper;
    TEEC_SharedMemory door;
    char name[WATZ_NAME_MAX + 1];
};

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

static watz_code open_session(struct session *tee, const TEEC_UUID *uuid)
{
    *tee = (struct session){0};

    watz_code code = judge("opening /dev/tee0", TEEC_InitializeContext(NULL, &tee->context));
    if (code != WATZ_OK)
        return code;
    code = judge("opening a session", TEEC_OpenSession(&tee->context, &tee->session, uuid,
                                                       TEEC_LOGIN_PUBLIC, NULL, NULL, NULL));
    if (code != WATZ_OK)
        TEEC_FinalizeContext(&tee->context);
    return code;
}

static void close_session(struct session *tee)
{
    TEEC_CloseSession(&tee->session);
    TEEC_FinalizeContext(&tee->context);
}

/* Runs one command on an instance of its own. */
static watz_code call_once(const char *step, uint32_t command, TEEC_Operation *operation)
{
    struct session tee;
    watz_code code = open_session(&tee, &ta_uuid);

    if (code != WATZ_OK)
        return code;
    code = judge(step, TEEC_InvokeCommand(&tee.session, command, operation, NULL));
    close_session(&tee);
    return code;
}

watz_code tee_identify(struct board *board)
{
    *board = (struct board){0};

    TEEC_Operation operation = {
        .paramTypes = TEEC_PARAM_TYPES(TEEC_MEMREF_TEMP_OUTPUT, TEEC_MEMREF_TEMP_OUTPUT,
                                       TEEC_MEMREF_TEMP_OUTPUT, TEEC_VALUE_OUTPUT),
        .params = {{.tmpref = {board->attestation_key, WATZ_POINT_SIZE}},
                   {.tmpref = {board->fleet_root, WATZ_POINT_SIZE}},
                   {.tmpref = {board->target, WATZ_TARGET_MAX}}},
    };
    watz_code code = call_once("identifying the board", WATZ_TA_IDENTIFY, &operation);

    board->secure_memory =
        (uint64_t)operation.params[3].value.a << 32 | operation.params[3].value.b;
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

watz_code tee_note_launch(struct watz_bytes key_list, struct watz_bytes launch)
{
    TEEC_Operation operation = {
        .paramTypes = TEEC_PARAM_TYPES(TEEC_MEMREF_TEMP_INPUT, TEEC_MEMREF_TEMP_INPUT,
                                       TEEC_VALUE_OUTPUT, TEEC_NONE),
        .params = {{.tmpref = {(void *)key_list.data, key_list.size}},
                   {.tmpref = {(void *)launch.data, launch.size}}},
    };
    watz_code code = call_once("noting a launch", WATZ_TA_NOTE_LAUNCH, &operation);

    return code == WATZ_OK ? (watz_code)operation.params[2].value.a : code;
}

watz_code tee_ask_doctor(enum watz_doctor_question question, bool *answer)
{
    static const TEEC_UUID doctor_uuid = WATZ_DOCTOR_UUID;
    TEEC_Operation operation = {
        .paramTypes = TEEC_PARAM_TYPES(TEEC_VALUE_OUTPUT, TEEC_NONE, TEEC_NONE, TEEC_NONE),
    };
    struct session core;
    watz_code code = open_session(&core, &doctor_uuid);

    if (code == WATZ_OK) {
        code =
            judge("asking the core", TEEC_InvokeCommand(&core.session, question, &operation, NULL));
        close_session(&core);
    }
    *answer = code == WATZ_OK && operation.params[0].value.a == 1;
    return code;
}

static TEEC_Result ask_core(struct session *stopper, uint32_t command, struct watz_bytes name)
{
    TEEC_Operation operation = {
        .paramTypes = TEEC_PARAM_TYPES(TEEC_MEMREF_TEMP_INPUT, TEEC_NONE, TEEC_NONE, TEEC_NONE),
        .params = {{.tmpref = {(void *)name.data, name.size}}},
    };

    return TEEC_InvokeCommand(&stopper->session, command, &operation, NULL);
}

static watz_code ask_core_once(const char *step, uint32_t command, struct watz_bytes name,
                               bool *found)
{
    struct session stopper;
    watz_code code = open_session(&stopper, &stop_uuid);

    *found = false;
    if (code != WATZ_OK)
        return code;

    TEEC_Result result = ask_core(&stopper, command, name);
    close_session(&stopper);
    *found = result == TEEC_SUCCESS;
    return judge(step, result == TEEC_ERROR_ITEM_NOT_FOUND ? TEEC_SUCCESS : result);
}

watz_code tee_stop_app(struct watz_bytes name, bool *found)
{
    return ask_core_once("stopping the app", WATZ_STOP_APP, name, found);
}

watz_code tee_end_lease(struct watz_bytes name, bool *was_leased)
{
    return ask_core_once("ending the lease", WATZ_END_LEASE, name, was_leased);
}

void tee_keep_lease(struct tee *tee)
{
    ask_core(&tee->link->stopper, WATZ_KEEP_LEASE, watz_text(tee->link->name));
}

void tee_interrupt(struct tee *tee)
{
    ask_core(&tee->link->stopper, WATZ_STOP_APP, watz_text(tee->link->name));
}

static watz_code load(struct tee *tee, const struct app_files *files)
{
    const struct watz_bytes inputs[START_FILES] = {files->key_list, files->launch, files->bundle};
    struct session *app = &tee->link->app;
    TEEC_SharedMemory shared[START_FILES];
    TEEC_Operation operation = {
        .paramTypes = TEEC_PARAM_TYPES(TEEC_MEMREF_WHOLE, TEEC_MEMREF_WHOLE, TEEC_MEMREF_WHOLE,
                                       TEEC_VALUE_INOUT),
    };
    TEEC_Value *value = &operation.params[START_FILES].value;
    watz_code code = WATZ_OK;
    size_t count;

    for (count = 0; count < START_FILES; count++) {
        shared[count] = (TEEC_SharedMemory){.buffer = (void *)inputs[count].data,
                                            .size = inputs[count].size,
                                            .flags = TEEC_MEM_INPUT};
        code = judge("sharing a file", TEEC_RegisterSharedMemory(&app->context, &shared[count]));
        if (code != WATZ_OK)
            break;
        operation.params[count].memref.parent = &shared[count];
    }

    const uint64_t now = watz_wall_clock_now_ns();
    *value = (TEEC_Value){.a = (uint32_t)(now / WATZ_NANOSECONDS),
                          .b = (uint32_t)(now % WATZ_NANOSECONDS) |
                               (files->attest ? WATZ_START_ATTEST : 0)};
    if (code == WATZ_OK)
        code = judge("starting the app",
                     TEEC_InvokeCommand(&app->session, WATZ_TA_START, &operation, NULL));
    while (count > 0)
        TEEC_ReleaseSharedMemory(&shared[--count]);
    tee->cpu = value->b;
    return code == WATZ_OK ? (watz_code)value->a : code;
}

static watz_code open_link(struct tee_link *link)
{
    watz_code code = open_session(&link->app, &ta_uuid);

    if (code == WATZ_OK && (code = open_session(&link->stopper, &stop_uuid)) != WATZ_OK)
        close_session(&link->app);
    return code;
}

watz_code tee_start(struct tee *tee, const struct app_files *files)
{
    struct tee_link *link = calloc(1, sizeof(*link));
    watz_code code = link ? open_link(link) : WATZ_FAILED;
    struct watz_bytes name;

    if (code != WATZ_OK) {
        free(link);
        return code;
    }
    *tee = (struct tee){.link = link};
    link->door.size = sizeof(*tee->door);
    link->door.flags = TEEC_MEM_INPUT | TEEC_MEM_OUTPUT;
    code = judge("sharing the door", TEEC_AllocateSharedMemory(&link->app.context, &link->door));
    if (code == WATZ_OK) {
        tee->door = memset(link->door.buffer, 0, sizeof(*tee->door));
        code = load(tee, files);
    }
    if (code == WATZ_OK && (code = watz_launch_peek_app(files->launch, &name)) == WATZ_OK)
        memcpy(link->name, name.data, name.size);
    if (code != WATZ_OK)
        tee_close(tee);
    return code;
}

watz_code tee_resume(struct tee *tee)
{
    TEEC_Operation operation = {
        .paramTypes = TEEC_PARAM_TYPES(TEEC_MEMREF_WHOLE, TEEC_NONE, TEEC_NONE, TEEC_NONE),
        .params = {{.memref = {.parent = &tee->link->door}}},
    };

    return judge("running the app",
                 TEEC_InvokeCommand(&tee->link->app.session, WATZ_TA_RESUME, &operation, NULL));
}

void tee_close(struct tee *tee)
{
    if (tee->door)
        TEEC_ReleaseSharedMemory(&tee->link->door);
    close_session(&tee->link->app);
    close_session(&tee->link->stopper);
    free(tee->link);
}
