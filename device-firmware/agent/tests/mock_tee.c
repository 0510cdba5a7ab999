/*
 * A libteec with no secure world behind it, so that the agent can be tested on the host.
 *
 * It works in the folder $MOCK_TEE. `identity` holds the two keys of WATZ_TA_IDENTIFY, and evidence
 * is the anchor itself. A bundle holds "script:NAME ACTION NUMBER", or starts with those words. To
 * attest, a launch posts to the verifier. The app writes its line, then: `exit`s with the number;
 * `trap`s; `spin`s; does `cat`; `flood`s that many blocks and spins; `beat`s that many times and
 * spins; or says that it is `sick`. While it spins, the file NAME.trap makes it trap.
 *
 * An instance locks the file NAME, and is stopped by the file NAME.stop. It leaves its key list in
 * NAME.keys, and adds its line to NAME.starts. NAME.lease is a lease, and `noted` holds the launch
 * records that were noted.
 *
 * The doctor's question N is answered with yes, unless there is a file N.no.
 */
#include "watz_codes.h"
#include "wire/doctor_commands.h"
#include "wire/door.h"
#include "wire/manifest.h"
#include "wire/ta_commands.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <tee_client_api.h>
#include <unistd.h>

#define POINT_SIZE 65
#define BLOCK_SIZE 65536U
#define POLL_US 10000
#define BEAT_US 50000
#define MARK "script:"
#define TARGET "mock-target"
#define SECURE_MEMORY (15U << 20)

enum session {
    TA,
    STOPPER,
    DOCTOR,
    APP,
};

static struct {
    char line[128], name[64], action[16], number[16];
    int lock, starts;
    bool must_attest, has_attested, has_started;
    uint32_t steps;
} app;

/* Like /dev/tee0, it is opened while the process still has its privileges. */
static int folder = -1;

static int open_file(const char *name, const char *suffix, int flags)
{
    char path[PATH_MAX];

    snprintf(path, sizeof(path), "%s%s", name, suffix);
    return openat(folder, path, flags | O_CLOEXEC, 0600);
}

static bool take_file(const char *name, const char *suffix)
{
    char path[PATH_MAX];

    snprintf(path, sizeof(path), "%s%s", name, suffix);
    return unlinkat(folder, path, 0) == 0;
}

static bool take_stop(void)
{
    return take_file(app.name, ".stop");
}

static bool put(int file, const void *data, size_t size)
{
    const bool done = write(file, data, size) == (ssize_t)size;

    close(file);
    return done;
}

/* -1 if the app has an instance. */
static int lock_instance(const char *name)
{
    int fd = open_file(name, "", O_RDWR | O_CREAT);

    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) < 0) {
        close(fd);
        return -1;
    }
    return fd;
}

static TEEC_Result identify(TEEC_Parameter *params)
{
    int fd = open_file("identity", "", O_RDONLY);

    if (fd < 0)
        return TEEC_ERROR_ITEM_NOT_FOUND;

    bool done = read(fd, params[0].tmpref.buffer, POINT_SIZE) == POINT_SIZE &&
                read(fd, params[1].tmpref.buffer, POINT_SIZE) == POINT_SIZE;
    close(fd);
    memcpy(params[2].tmpref.buffer, TARGET, params[2].tmpref.size = strlen(TARGET));
    params[3].value = (TEEC_Value){0, SECURE_MEMORY};
    return done ? TEEC_SUCCESS : TEEC_ERROR_GENERIC;
}

static TEEC_Result ask_core(uint32_t command, const TEEC_TempMemoryReference *wanted)
{
    char name[64];

    snprintf(name, sizeof(name), "%.*s", (int)wanted->size, (const char *)wanted->buffer);
    if (command != WATZ_STOP_APP)
        return take_file(name, ".lease") ? TEEC_SUCCESS : TEEC_ERROR_ITEM_NOT_FOUND;

    int lock = lock_instance(name);
    close(lock >= 0 ? lock : open_file(name, ".stop", O_WRONLY | O_CREAT));
    return lock >= 0 ? TEEC_ERROR_ITEM_NOT_FOUND : TEEC_SUCCESS;
}

static watz_code start(TEEC_Session *session, const TEEC_SharedMemory *key_list,
                       const TEEC_SharedMemory *bundle)
{
    const char *file = bundle->buffer, *mark = memmem(file, bundle->size, MARK, strlen(MARK));
    const char *line = mark ? mark + strlen(MARK) : file;
    const char *end = memchr(line, '\n', bundle->size - (size_t)(line - file));

    if (end)
        snprintf(app.line, sizeof(app.line), "%.*s", (int)(end + 1 - line), line);
    if (sscanf(app.line, "%63s %15s %15s", app.name, app.action, app.number) != 3)
        return WATZ_CODE_ALTERED;
    if ((app.lock = lock_instance(app.name)) < 0)
        return WATZ_ALREADY_RUNNING;
    take_stop();
    session->imp.session_id = APP;

    app.starts = open_file(app.name, ".starts", O_WRONLY | O_CREAT | O_APPEND);
    return put(open_file(app.name, ".keys", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND),
               key_list->buffer, key_list->size)
               ? WATZ_OK
               : WATZ_FAILED;
}

static void request(struct watz_door_message *message, uint32_t type, uint32_t handle,
                    uint32_t value, const char *text)
{
    message->header = (struct watz_door_header){type, handle, value, (uint32_t)strlen(text)};
    memcpy(message->payload, text, message->header.length);
}

static void copy_input(struct watz_door_message *message)
{
    if (message->header.type != WATZ_DOOR_READ)
        request(message, WATZ_DOOR_READ, 0, BLOCK_SIZE, "");
    else if (message->header.length == 0)
        request(message, WATZ_DOOR_EXIT, WATZ_OK, 0, "");
    else
        message->header = (struct watz_door_header){WATZ_DOOR_WRITE, 2, 0, message->header.length};
}

static watz_code spin(void)
{
    close(open_file(app.name, ".spinning", O_WRONLY | O_CREAT));
    for (; !take_stop(); usleep(POLL_US))
        if (take_file(app.name, ".trap"))
            return WATZ_TRAPPED;
    return WATZ_STOPPED;
}

static void run(struct watz_door_message *message)
{
    uint32_t number = (uint32_t)strtoul(app.number, NULL, 10);
    uint32_t step = app.steps++;

    if (step == 0) {
        put(app.starts, app.line, strlen(app.line));
        request(message, WATZ_DOOR_WRITE, 1, 0, app.line);
    } else if (message->header.value == WATZ_STOPPED) {
        request(message, WATZ_DOOR_EXIT, WATZ_STOPPED, 0, "");
    } else if (strcmp(app.action, "exit") == 0) {
        request(message, WATZ_DOOR_EXIT, WATZ_OK, number, "");
    } else if (strcmp(app.action, "trap") == 0) {
        request(message, WATZ_DOOR_EXIT, WATZ_TRAPPED, 0, "out of\033 bounds");
    } else if (strcmp(app.action, "sick") == 0 && step == 1) {
        request(message, WATZ_DOOR_HEALTH, 0, 0, "");
    } else if (strcmp(app.action, "beat") == 0 && step <= number) {
        usleep(BEAT_US);
        request(message, WATZ_DOOR_HEALTH, 0, 1, "");
    } else if (strcmp(app.action, "cat") == 0) {
        copy_input(message);
    } else if (strcmp(app.action, "flood") == 0 && step <= number) {
        message->header = (struct watz_door_header){WATZ_DOOR_WRITE, 1, 0, BLOCK_SIZE};
        memset(message->payload, (int)step, BLOCK_SIZE);
    } else {
        request(message, WATZ_DOOR_EXIT, spin(), 0, "");
    }
}

static void resume(struct watz_door_message *message)
{
    if (app.has_started) {
        run(message);
    } else if (app.must_attest && !app.has_attested) {
        app.has_attested = true;
        request(message, WATZ_DOOR_POST, 0, WATZ_DOOR_STEP_HANDSHAKE, "");
        message->payload[message->header.length++] = '\0';
    } else if (app.has_attested && message->header.value != WATZ_OK) {
        request(message, WATZ_DOOR_EXIT, message->header.value, 0, "");
    } else {
        app.has_started = true;
        request(message, WATZ_DOOR_STARTED, 0, app.has_attested, "");
    }
}

TEEC_Result TEEC_InvokeCommand(TEEC_Session *session, uint32_t command, TEEC_Operation *operation,
                               uint32_t *origin)
{
    TEEC_Parameter *params = operation->params;

    (void)origin;
    if (session->imp.session_id == STOPPER)
        return ask_core(command, &params[0].tmpref);
    if (session->imp.session_id == DOCTOR) {
        params[0].value.a = !take_file((char[]){(char)('0' + command), '\0'}, ".no");
        return TEEC_SUCCESS;
    }
    switch (command) {
    case WATZ_TA_IDENTIFY:
        return identify(params);
    case WATZ_TA_ENROL:
        params[1].tmpref.size = params[0].tmpref.size;
        memcpy(params[1].tmpref.buffer, params[0].tmpref.buffer, params[0].tmpref.size);
        return TEEC_SUCCESS;
    case WATZ_TA_NOTE_LAUNCH:
        params[2].value.a = WATZ_OK;
        return put(open_file("noted", "", O_WRONLY | O_CREAT | O_APPEND), params[1].tmpref.buffer,
                   params[1].tmpref.size)
                   ? TEEC_SUCCESS
                   : TEEC_ERROR_GENERIC;
    case WATZ_TA_START:
        app.must_attest = params[3].value.b & WATZ_START_ATTEST;
        params[3].value.b = WATZ_WHOLE_CPU;
        params[3].value.a = start(session, params[0].memref.parent, params[2].memref.parent);
        return TEEC_SUCCESS;
    case WATZ_TA_RESUME:
        resume(params[0].memref.parent->buffer);
        return TEEC_SUCCESS;
    default:
        return TEEC_ERROR_NOT_SUPPORTED;
    }
}

TEEC_Result TEEC_OpenSession(TEEC_Context *context, TEEC_Session *session, const TEEC_UUID *uuid,
                             uint32_t login, const void *data, TEEC_Operation *operation,
                             uint32_t *origin)
{
    static const TEEC_UUID stop_uuid = WATZ_STOP_UUID, doctor_uuid = WATZ_DOCTOR_UUID;

    (void)context, (void)login, (void)data, (void)operation, (void)origin;
    session->imp.session_id = memcmp(uuid, &stop_uuid, sizeof(*uuid)) == 0 ? STOPPER : TA;
    if (memcmp(uuid, &doctor_uuid, sizeof(*uuid)) == 0)
        session->imp.session_id = DOCTOR;
    return TEEC_SUCCESS;
}

void TEEC_CloseSession(TEEC_Session *session)
{
    if (session->imp.session_id == APP)
        close(app.lock);
}

TEEC_Result TEEC_InitializeContext(const char *name, TEEC_Context *context)
{
    const char *path = getenv("MOCK_TEE");

    (void)name, (void)context;
    folder = path ? open(path, O_RDONLY | O_DIRECTORY) : -1;
    context->imp.fd = folder;
    return TEEC_SUCCESS;
}

void TEEC_FinalizeContext(TEEC_Context *context)
{
    close(context->imp.fd);
}

TEEC_Result TEEC_RegisterSharedMemory(TEEC_Context *context, TEEC_SharedMemory *memory)
{
    (void)context;
    memory->imp.shadow_buffer = NULL;
    return memory->buffer ? TEEC_SUCCESS : TEEC_ERROR_BAD_PARAMETERS;
}

TEEC_Result TEEC_AllocateSharedMemory(TEEC_Context *context, TEEC_SharedMemory *memory)
{
    (void)context;
    memory->buffer = memory->imp.shadow_buffer = malloc(memory->size);
    return memory->buffer ? TEEC_SUCCESS : TEEC_ERROR_OUT_OF_MEMORY;
}

void TEEC_ReleaseSharedMemory(TEEC_SharedMemory *memory)
{
    free(memory->imp.shadow_buffer);
}
