/*
 * Runs the volume in the folder argv[1] for harness.py. A request is a line of words, and for a
 * write its data. A reply is the line "ERROR SIZE", then that many bytes.
 */
#include "runtime/door.h"
#include "runtime/port_storage.h"
#include "runtime/volume/volume.h"
#include "surroundings.h"

#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define DATA_MAX (4U << 20)

static uint8_t data[DATA_MAX];
static FILE *reply;

static const char *word(void)
{
    const char *next = strtok(NULL, " \n");

    return next ? next : "";
}

static uint64_t number(void)
{
    return strtoull(word(), NULL, 10);
}

static size_t data_size(void)
{
    const uint64_t size = number();

    if (size > DATA_MAX)
        errx(2, "too much data");
    return size;
}

/* "PATH" starts at the root, and "#INODE:PATH" at that directory. "#INODE" is the inode itself. */
static volume_error find_place(enum volume_follow follow, struct volume_place *place)
{
    const char *path = word();
    char *end;

    if (path[0] != '#')
        return volume_resolve(VOLUME_ROOT_INODE, watz_text(path), follow, place);
    *place = (struct volume_place){.inode = (uint32_t)strtoul(path + 1, &end, 10)};
    return *end ? volume_resolve(place->inode, watz_text(end + 1), follow, place) : VOLUME_OK;
}

static volume_error find_inode(enum volume_follow follow, uint32_t *inode)
{
    struct volume_place place;

    VOLUME_TRY(find_place(follow, &place));
    *inode = place.inode;
    return place.inode ? VOLUME_OK : VOLUME_ENOENT;
}

static volume_error find_file(uint32_t *inode)
{
    struct volume_status status;

    VOLUME_TRY(find_inode(VOLUME_FOLLOW, inode));
    VOLUME_TRY(volume_status(*inode, &status));
    return status.type == VOLUME_DIRECTORY ? VOLUME_EISDIR : VOLUME_OK;
}

static volume_error do_mount(void)
{
    struct watz_volume_record record;
    struct volume_settings settings = {.quota = number()};

    settings.cache_size = number();
    settings.throw_away = number();
    if (watz_port_read_record(&record) != WATZ_OK)
        return VOLUME_EIO;
    settings.root = record.root;
    volume_unmount();
    return volume_mount(&settings);
}

static volume_error make(enum volume_type type, const char *target)
{
    struct volume_place place;

    VOLUME_TRY(find_place(VOLUME_FOLLOW_NEVER, &place));
    return volume_create(&place, type, watz_text(target));
}

static volume_error do_create(void)
{
    return make(VOLUME_FILE, "");
}

static volume_error do_mkdir(void)
{
    return make(VOLUME_DIRECTORY, "");
}

static volume_error do_symlink(void)
{
    return make(VOLUME_SYMLINK, word());
}

static volume_error remove_name(bool directory)
{
    struct volume_place place;

    VOLUME_TRY(find_place(VOLUME_FOLLOW_NEVER, &place));
    return volume_remove(&place, directory);
}

static volume_error do_unlink(void)
{
    return remove_name(false);
}

static volume_error do_rmdir(void)
{
    return remove_name(true);
}

static volume_error do_link(void)
{
    struct volume_place from, to;

    VOLUME_TRY(find_place(VOLUME_FOLLOW_BEFORE_SLASH, &from));
    if (!from.inode)
        return VOLUME_ENOENT;
    VOLUME_TRY(find_place(VOLUME_FOLLOW_NEVER, &to));
    return volume_link(&from, &to);
}

static volume_error do_rename(void)
{
    struct volume_place from, to;

    VOLUME_TRY(find_place(VOLUME_FOLLOW_NEVER, &from));
    VOLUME_TRY(find_place(VOLUME_FOLLOW_NEVER, &to));
    return volume_rename(&from, &to);
}

static volume_error do_write(void)
{
    const size_t size = data_size();
    const uint64_t offset = number();
    uint32_t inode;
    size_t done;

    if (fread(data, 1, size, stdin) != size)
        errx(2, "the data is cut short");
    VOLUME_TRY(find_file(&inode));

    const volume_error error = volume_write(inode, offset, WATZ_BYTES(data, size), &done);
    fprintf(reply, "%zu", done);
    return error;
}

static volume_error send_content(uint32_t inode, uint64_t offset, size_t size)
{
    size_t done;
    const volume_error error = volume_read(inode, offset, data, size, &done);

    fwrite(data, 1, done, reply);
    return error;
}

static volume_error do_read(void)
{
    const size_t size = data_size();
    const uint64_t offset = number();
    uint32_t inode;

    VOLUME_TRY(find_file(&inode));
    return send_content(inode, offset, size);
}

static volume_error do_readlink(void)
{
    uint32_t inode;

    VOLUME_TRY(find_inode(VOLUME_FOLLOW_NEVER, &inode));
    return send_content(inode, 0, VOLUME_PATH_MAX);
}

static volume_error do_resize(void)
{
    uint32_t inode;

    VOLUME_TRY(find_file(&inode));
    return volume_resize(inode, number());
}

static volume_error do_allocate(void)
{
    uint32_t inode;

    VOLUME_TRY(find_file(&inode));

    const uint64_t offset = number();
    return volume_allocate(inode, offset, number());
}

static volume_error do_stat(void)
{
    struct volume_status status;
    uint32_t inode;

    VOLUME_TRY(find_inode(VOLUME_FOLLOW_BEFORE_SLASH, &inode));
    VOLUME_TRY(volume_status(inode, &status));
    fprintf(reply, "%u %u %u %" PRIu64 " %" PRIu64 " %" PRIu64, inode, status.type, status.links,
            status.size, status.modified, status.changed);
    return VOLUME_OK;
}

static volume_error do_list(void)
{
    struct volume_listed entry;
    uint32_t inode;

    VOLUME_TRY(find_inode(VOLUME_FOLLOW, &inode));
    entry.next = (uint32_t)number();
    for (uint64_t most = number(); most > 0; most--) {
        VOLUME_TRY(volume_list(inode, entry.next, &entry));
        if (!entry.inode)
            break;
        fprintf(reply, "%u %u %.*s\n", entry.next, entry.type, entry.name_size, entry.name);
    }
    return VOLUME_OK;
}

static volume_error do_hold(void)
{
    return volume_hold((uint32_t)number());
}

static volume_error do_release(void)
{
    return volume_release((uint32_t)number());
}

static volume_error do_used(void)
{
    fprintf(reply, "%" PRIu64, volume_used());
    return VOLUME_OK;
}

static volume_error do_meters(void)
{
    fprintf(reply, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64, meters.requests,
            meters.blocks_read, meters.blocks_written, meters.anchors, meters.mapped);
    return VOLUME_OK;
}

static volume_error do_fault(void)
{
    fault.request = meters.requests + number();
    fault.code = (uint32_t)number();
    return VOLUME_OK;
}

/* Any request to the door's server, as an app that broke out of the runtime could make. */
static volume_error do_request(void)
{
    struct watz_door_header request = {.type = (uint32_t)number()};

    request.value = (uint32_t)number();
    request.length = (uint32_t)number();

    const uint32_t slot = (uint32_t)number();
    memcpy(watz_door_payload(), &slot, sizeof(slot));
    fprintf(reply, "%d", watz_door_call(request, WATZ_DOOR_PAYLOAD_MAX, NULL));
    return VOLUME_OK;
}

static const struct {
    const char *name;
    volume_error (*run)(void);
} commands[] = {
    {"mount", do_mount},     {"sync", volume_sync},     {"create", do_create},
    {"mkdir", do_mkdir},     {"symlink", do_symlink},   {"unlink", do_unlink},
    {"rmdir", do_rmdir},     {"link", do_link},         {"rename", do_rename},
    {"write", do_write},     {"read", do_read},         {"readlink", do_readlink},
    {"resize", do_resize},   {"allocate", do_allocate}, {"stat", do_stat},
    {"list", do_list},       {"hold", do_hold},         {"release", do_release},
    {"used", do_used},       {"meters", do_meters},     {"fault", do_fault},
    {"request", do_request},
};

static volume_error run(const char *name)
{
    for (size_t i = 0; name && i < sizeof(commands) / sizeof(commands[0]); i++)
        if (strcmp(name, commands[i].name) == 0)
            return commands[i].run();
    errx(2, "no such command");
}

int main(int argc, char **argv)
{
    static char line[3 * VOLUME_PATH_MAX];

    if (argc != 2)
        errx(2, "usage: volume-runner FOLDER");
    /* Tests fill the disk by limiting the size of files. */
    signal(SIGXFSZ, SIG_IGN);
    surroundings_open(argv[1]);
    while (fgets(line, sizeof(line), stdin)) {
        char *text;
        size_t size;

        if (!(reply = open_memstream(&text, &size)))
            err(2, "no memory");

        const volume_error error = run(strtok(line, " \n"));
        fclose(reply);
        printf("%d %zu\n", error, size);
        fwrite(text, 1, size, stdout);
        fflush(stdout);
        free(text);
    }
    volume_unmount();
    return 0;
}
