/* One attempt to connect to the broker, and the connection that comes of it. */
#ifndef WATZD_BROKER_H
#define WATZD_BROKER_H

#include "agent/watzd/tunnel.h"

#include <poll.h>

enum broker_phase {
    BROKER_CLOSED,
    BROKER_DIALLING,
    BROKER_GREETING, /* the broker was reached; CONNECT is under way */
    BROKER_SUBSCRIBING,
    BROKER_ONLINE,
};

struct broker_listener {
    void (*on_online)(void *context);
    void (*on_desired)(void *context, struct watz_bytes message);
    void (*on_chunk)(void *context, struct watz_bytes message);
    void (*on_receipt)(void *context, struct watz_bytes message);
    void (*on_heard)(void *context, struct watz_bytes message);
    void (*on_attest)(void *context);
    void (*on_revoked)(void *context);
    void (*on_acknowledged)(void *context, int id);
    void *context;
};

/* Set the first three fields and zero the rest. */
struct broker {
    const struct settings *settings;
    const char *device_id;
    struct broker_listener listener;
    struct mosquitto *client;
    struct tunnel tunnel;
    enum broker_phase phase;
    uint64_t wake_at;
    char problem[128]; /* once this is set the connection is over, and is to be closed */
};

void broker_connect(struct broker *broker, const struct broker_address *address, uint64_t now);

struct pollfd broker_watch(const struct broker *broker);

/* Call after every wait, and no later than `wake_at`. */
void broker_step(struct broker *broker, short events, uint64_t now);

/* Publishes on `up/TOPIC`. With `id`, the broker acknowledges it. False if it was not taken. */
bool broker_publish(struct broker *broker, const char *topic, struct watz_bytes payload, int *id);

void broker_close(struct broker *broker);

#endif
