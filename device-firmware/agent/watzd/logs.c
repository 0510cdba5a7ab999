#include "agent/watzd/logs.h"

#include <err.h>
#include <stdlib.h>

#define BUFFER_MAX (4U << 20)

struct log_entry {
    struct log_entry *next;
    int id;
    size_t size;
    uint8_t message[];
};

static size_t cost(const struct log_entry *entry)
{
    return sizeof(*entry) + entry->size;
}

static struct log_entry *take_first(struct logs *logs)
{
    struct log_entry *entry = logs->first;

    if (!(logs->first = entry->next))
        logs->last = NULL;
    logs->bytes -= cost(entry);
    return entry;
}

void logs_add(struct logs *logs, const struct watz_log *log)
{
    uint8_t message[WATZ_LOG_MESSAGE_MAX];
    struct log_entry *entry;
    size_t size;

    if (watz_mqtt_write_log(log, message, &size) != WATZ_OK ||
        !(entry = malloc(sizeof(*entry) + size)))
        return;
    *entry = (struct log_entry){.size = size};
    memcpy(entry->message, message, size);

    while (logs->first && logs->bytes + cost(entry) > BUFFER_MAX) {
        if (!logs->dropping)
            warnx("4 MiB of app output is waiting for the broker; dropping the oldest");
        logs->dropping = true;
        free(take_first(logs));
    }
    *(logs->first ? &logs->last->next : &logs->first) = entry;
    logs->last = entry;
    logs->bytes += cost(entry);
}

void logs_send(struct logs *logs, struct broker *broker)
{
    while (logs->first && logs->sent_count < LOGS_WINDOW &&
           broker_publish(broker, "log", WATZ_BYTES(logs->first->message, logs->first->size),
                          &logs->first->id))
        logs->sent[logs->sent_count++] = take_first(logs);
    if (!logs->first)
        logs->dropping = false;
}

void logs_acknowledge(struct logs *logs, int id)
{
    size_t kept = 0;

    for (size_t i = 0; i < logs->sent_count; i++) {
        if (logs->sent[i]->id == id)
            free(logs->sent[i]);
        else
            logs->sent[kept++] = logs->sent[i];
    }
    logs->sent_count = kept;
}

void logs_rewind(struct logs *logs)
{
    while (logs->sent_count > 0) {
        struct log_entry *entry = logs->sent[--logs->sent_count];

        if (!(entry->next = logs->first))
            logs->last = entry;
        logs->first = entry;
        logs->bytes += cost(entry);
    }
}
