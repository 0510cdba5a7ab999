#include "agent/watzd/broker.h"

#include "agent/files.h"
#include "agent/watzd/store.h"
#include "agent/watzd/timing.h"

#include <arpa/inet.h>
#include <errno.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define LOOPBACK "127.0.0.1"
#define KEEPALIVE_CHECK_MS (5 * SECOND_MS)
#define CONNECT_TIMEOUT_MS (15 * SECOND_MS)

static struct path topic_path(const struct broker *broker, const char *direction, const char *name)
{
    struct path path;

    snprintf(path.text, sizeof(path.text), "watz/%s/%s/%s", broker->device_id, direction, name);
    return path;
}

/* The first reason is the one that explains the rest. */
static void fail(struct broker *broker, const char *reason)
{
    if (!broker->problem[0])
        snprintf(broker->problem, sizeof(broker->problem), "%s", reason);
}

static bool check(struct broker *broker, int error)
{
    if (error != MOSQ_ERR_SUCCESS)
        fail(broker, error == MOSQ_ERR_ERRNO ? strerror(errno) : mosquitto_strerror(error));
    return error == MOSQ_ERR_SUCCESS;
}

static void on_connect(struct mosquitto *client, void *context, int reason)
{
    struct broker *broker = context;

    if (reason != MQTT_RC_SUCCESS)
        fail(broker, mosquitto_reason_string(reason));
    else if (check(broker,
                   mosquitto_subscribe(client, NULL, topic_path(broker, "down", "#").text, 1)))
        broker->phase = BROKER_SUBSCRIBING;
}

static void on_subscribe(struct mosquitto *client, void *context, int id, int count,
                         const int *granted)
{
    struct broker *broker = context;

    (void)client;
    (void)id;
    if (count != 1 || granted[0] >= MQTT_RC_UNSPECIFIED) {
        fail(broker, "The subscription was refused");
        return;
    }
    broker->phase = BROKER_ONLINE;
    broker->wake_at = 0;
    broker->listener.on_online(broker->listener.context);
}

static void on_message(struct mosquitto *client, void *context,
                       const struct mosquitto_message *message)
{
    struct broker *broker = context;
    struct watz_bytes payload = {message->payload, (size_t)message->payloadlen};

    (void)client;
    if (strcmp(message->topic, topic_path(broker, "down", "desired").text) == 0)
        broker->listener.on_desired(broker->listener.context, payload);
    else if (strcmp(message->topic, topic_path(broker, "down", "chunk").text) == 0)
        broker->listener.on_chunk(broker->listener.context, payload);
    else if (strcmp(message->topic, topic_path(broker, "down", "receipt").text) == 0)
        broker->listener.on_receipt(broker->listener.context, payload);
    else if (strcmp(message->topic, topic_path(broker, "down", "heard").text) == 0)
        broker->listener.on_heard(broker->listener.context, payload);
    else if (strcmp(message->topic, topic_path(broker, "down", "attest").text) == 0)
        broker->listener.on_attest(broker->listener.context);
}

static void on_publish(struct mosquitto *client, void *context, int id)
{
    struct broker *broker = context;

    (void)client;
    broker->listener.on_acknowledged(broker->listener.context, id);
}

static bool port_of(int socket, int *port)
{
    struct sockaddr_in own = {0};
    const bool found = getsockname(socket, (struct sockaddr *)&own, &(socklen_t){sizeof(own)}) == 0;

    *port = ntohs(own.sin_port);
    return found;
}

static int listen_on_loopback(int *port)
{
    const struct sockaddr_in any_port = {.sin_family = AF_INET,
                                         .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const struct timeval patience = {.tv_sec = 1};
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (listener < 0)
        return -1;
    if (bind(listener, (const struct sockaddr *)&any_port, sizeof(any_port)) == 0 &&
        setsockopt(listener, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) == 0 &&
        listen(listener, 1) == 0 && port_of(listener, port))
        return listener;
    close_after(listener, false);
    return -1;
}

/* Any process could have connected, and the tunnel speaks as the board. */
static bool tunnel_own_client(struct broker *broker, int listener,
                              const struct broker_address *address)
{
    struct sockaddr_in peer = {0};
    const int end =
        accept4(listener, (struct sockaddr *)&peer, &(socklen_t){sizeof(peer)}, SOCK_CLOEXEC);
    int own_port;

    if (end < 0)
        return false;
    setsockopt(end, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    errno = EADDRINUSE;
    return close_after(end,
                       port_of(mosquitto_socket(broker->client), &own_port) &&
                           peer.sin_addr.s_addr == htonl(INADDR_LOOPBACK) &&
                           ntohs(peer.sin_port) == own_port &&
                           tunnel_open(&broker->tunnel, end, address, &broker->settings->proxy));
}

/* libmosquitto takes no ready socket, so it connects to one of ours. */
static void dial(struct broker *broker, const struct broker_address *address)
{
    int port;
    const int listener = listen_on_loopback(&port);

    if (listener < 0) {
        fail(broker, strerror(errno));
        return;
    }
    if (check(broker, mosquitto_connect_async(broker->client, LOOPBACK, port,
                                              (int)broker->settings->keepalive)) &&
        !tunnel_own_client(broker, listener, address))
        fail(broker, strerror(errno));
    close(listener);
}

void broker_connect(struct broker *broker, const struct broker_address *address, uint64_t now)
{
    broker->phase = BROKER_DIALLING;
    broker->wake_at = now + CONNECT_TIMEOUT_MS;
    /* A new client each time, so that libmosquitto keeps no queue of its own while offline. */
    if (!check(broker, mosquitto_lib_init()) ||
        !(broker->client = mosquitto_new(broker->device_id, true, broker))) {
        fail(broker, strerror(errno));
        return;
    }

    struct mosquitto *client = broker->client;
    mosquitto_connect_callback_set(client, on_connect);
    mosquitto_subscribe_callback_set(client, on_subscribe);
    mosquitto_message_callback_set(client, on_message);
    mosquitto_publish_callback_set(client, on_publish);
    if (check(broker, mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION, MQTT_PROTOCOL_V5)) &&
        check(broker, mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1)) &&
        check(broker, mosquitto_will_set(client, topic_path(broker, "up", "offline").text, 0, NULL,
                                         1, false)))
        dial(broker, address);
}

struct pollfd broker_watch(const struct broker *broker)
{
    if (!broker->client)
        return (struct pollfd){.fd = -1};

    bool writing = mosquitto_want_write(broker->client);
    return (struct pollfd){.fd = mosquitto_socket(broker->client),
                           .events = writing ? POLLIN | POLLOUT : POLLIN};
}

/* libmosquitto sees only that its socket was closed; the tunnel knows why. */
static void hear_tunnel(struct broker *broker)
{
    for (struct tunnel_news news; tunnel_read_news(&broker->tunnel, &news);) {
        if (news.has_reached && broker->phase == BROKER_DIALLING)
            broker->phase = BROKER_GREETING;
        if (news.problem[0])
            snprintf(broker->problem, sizeof(broker->problem), "%s", news.problem);
    }
}

void broker_step(struct broker *broker, short events, uint64_t now)
{
    if (!broker->client)
        return;
    if (!broker->problem[0] && (events & ~POLLOUT))
        check(broker, mosquitto_loop_read(broker->client, 1));
    if (!broker->problem[0] && events)
        check(broker, mosquitto_loop_write(broker->client, 1));
    if (broker->problem[0] || broker->phase == BROKER_DIALLING)
        hear_tunnel(broker);
    if (now >= broker->wake_at) {
        if (broker->phase == BROKER_ONLINE)
            check(broker, mosquitto_loop_misc(broker->client));
        else
            fail(broker, "The broker did not answer");
        broker->wake_at = now + KEEPALIVE_CHECK_MS;
    }
    if (mosquitto_socket(broker->client) < 0)
        fail(broker, "The broker closed the connection");
}

bool broker_publish(struct broker *broker, const char *topic, struct watz_bytes payload, int *id)
{
    return broker->phase == BROKER_ONLINE && !broker->problem[0] &&
           check(broker, mosquitto_publish(broker->client, id, topic_path(broker, "up", topic).text,
                                           (int)payload.size, payload.data, id ? 1 : 0, false));
}

void broker_close(struct broker *broker)
{
    /* This makes the broker publish `up/offline`, the last will. */
    tunnel_close(&broker->tunnel);
    if (broker->phase != BROKER_CLOSED) {
        mosquitto_destroy(broker->client);
        mosquitto_lib_cleanup();
    }
    broker->client = NULL;
    broker->phase = BROKER_CLOSED;
    broker->problem[0] = '\0';
}
