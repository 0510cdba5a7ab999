/* watz-devd: runs commands for whoever knows the token. For development images only. */
#include "agent/devd/frames.h"
#include "agent/devd/relay.h"
#include "agent/files.h"

#include <arpa/inet.h>
#include <err.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define EXIT_USAGE 2
#define GREETING_TIMEOUT_S 30

static bool is_token(struct watz_bytes token, struct frame *frame)
{
    volatile uint8_t difference = 0;

    if (frame_payload_size(frame) != token.size)
        return false;
    for (size_t i = 0; i < token.size; i++)
        difference |= token.data[i] ^ frame_payload(frame)[i];
    return difference == 0;
}

static bool split_command(struct frame *frame, char *argv[FRAME_PAYLOAD_MAX + 1])
{
    char *text = (char *)frame_payload(frame);
    size_t size = frame_payload_size(frame);

    if (size == 0 || text[size - 1] != '\0')
        return false;
    for (size_t at = 0; at < size; at += strlen(text + at) + 1)
        *argv++ = text + at;
    *argv = NULL;
    return true;
}

static void serve(int client, struct watz_bytes token)
{
    static struct frame frame;
    static char *argv[FRAME_PAYLOAD_MAX + 1];

    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    alarm(GREETING_TIMEOUT_S);
    if (frame_receive(&frame, client, FRAME_TOKEN) != FRAME_WHOLE || !is_token(token, &frame) ||
        frame_receive(&frame, client, FRAME_COMMAND) != FRAME_WHOLE || !split_command(&frame, argv))
        return;
    alarm(0);
    relay_command(client, argv);
}

static int listen_on(const char *host, const char *port_text)
{
    char *end;
    long port = strtol(port_text, &end, 10);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};

    if (*end || port < 1 || port > UINT16_MAX)
        errx(EXIT_USAGE, "the port must be from 1 to 65535");
    if (inet_pton(AF_INET, host, &address.sin_addr) != 1)
        errx(EXIT_USAGE, "%s is not an IPv4 address", host);

    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(listener, (struct sockaddr *)&address, sizeof(address)) || listen(listener, SOMAXCONN))
        err(EXIT_FAILURE, "cannot listen on %s:%ld", host, port);
    return listener;
}

int main(int argc, char **argv)
{
    struct watz_bytes token;

    if (argc != 3 && argc != 4)
        errx(EXIT_USAGE, "usage: watz-devd PORT TOKEN_FILE [ADDRESS]");
    if (!file_read(argv[2], FRAME_PAYLOAD_MAX, &token))
        err(EXIT_FAILURE, "cannot read %s", argv[2]);
    if (token.size == 0)
        errx(EXIT_FAILURE, "%s is empty; put a random token in it", argv[2]);

    int listener = listen_on(argc == 4 ? argv[3] : "0.0.0.0", argv[1]);
    signal(SIGCHLD, SIG_IGN);
    for (;;) {
        int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

        if (client < 0) {
            warn("cannot accept a connection");
            sleep(1);
            continue;
        }

        pid_t pid = fork();
        if (pid == 0) {
            close(listener);
            serve(client, token);
            _exit(EXIT_SUCCESS);
        }
        if (pid < 0)
            warn("cannot serve a connection");
        close(client);
    }
}
