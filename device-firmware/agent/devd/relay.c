#include "agent/devd/relay.h"

#include "agent/devd/frames.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_CANNOT_RUN 127
#define LINGER_MS 30000

enum {
    SOCKET = 3,
    CHILD,
    WATCHED
};

struct relay {
    int socket_fd;
    int child_fd;
    pid_t pid;
    int pipes[3];     /* by standard stream; -1 once closed */
    size_t unread[3]; /* output still to relay; no bound while the command lives */
    bool exited;
    uint8_t status;
    struct frame in;
    size_t in_left; /* of a whole frame's payload, what the command has yet to take */
    struct frame out;
    bool sending;
};

static _Noreturn void become_command(int ends[3][2], char *const argv[])
{
    sigset_t none;

    setpgid(0, 0);
    for (int stream = 0; stream < 3; stream++)
        dup2(ends[stream][stream != STDIN_FILENO], stream);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execvp(argv[0], argv);
    warn("cannot run %s", argv[0]);
    _exit(EXIT_CANNOT_RUN);
}

static void start(struct relay *relay, char *const argv[])
{
    int ends[3][2];
    sigset_t child;

    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
    if ((relay->child_fd = signalfd(-1, &child, SFD_CLOEXEC)) < 0 || pipe2(ends[0], O_CLOEXEC) ||
        pipe2(ends[1], O_CLOEXEC) || pipe2(ends[2], O_CLOEXEC) || (relay->pid = fork()) < 0)
        err(EXIT_FAILURE, "cannot start %s", argv[0]);
    if (relay->pid == 0)
        become_command(ends, argv);
    /* Also here, so that the group exists before anything is sent to it. */
    setpgid(relay->pid, relay->pid);
    for (int stream = 0; stream < 3; stream++) {
        close(ends[stream][stream != STDIN_FILENO]);
        relay->pipes[stream] = ends[stream][stream == STDIN_FILENO];
        relay->unread[stream] = SIZE_MAX;
        fcntl(relay->pipes[stream], F_SETFL, O_NONBLOCK);
    }
    fcntl(relay->socket_fd, F_SETFL, O_NONBLOCK);
}

static void close_pipe(struct relay *relay, int stream)
{
    if (relay->pipes[stream] >= 0)
        close(relay->pipes[stream]);
    relay->pipes[stream] = -1;
    if (stream == STDIN_FILENO)
        relay->in_left = 0;
}

static bool receive_input(struct relay *relay)
{
    enum progress progress = frame_receive(&relay->in, relay->socket_fd, FRAME_STDIN);

    /* Input that the command will not take is dropped, so that the client is not held up. */
    if (progress == FRAME_WHOLE && relay->pipes[STDIN_FILENO] >= 0 &&
        (relay->in_left = frame_payload_size(&relay->in)) == 0)
        close_pipe(relay, STDIN_FILENO);
    return progress != FRAME_BROKEN;
}

static void feed_command(struct relay *relay)
{
    const uint8_t *end = frame_payload(&relay->in) + frame_payload_size(&relay->in);
    ssize_t written = write(relay->pipes[STDIN_FILENO], end - relay->in_left, relay->in_left);

    if (written >= 0)
        relay->in_left -= (size_t)written;
    else if (errno != EAGAIN)
        close_pipe(relay, STDIN_FILENO);
}

static void read_output(struct relay *relay, int stream)
{
    size_t *unread = &relay->unread[stream];
    ssize_t got = read(relay->pipes[stream], frame_payload(&relay->out),
                       *unread < FRAME_PAYLOAD_MAX ? *unread : FRAME_PAYLOAD_MAX);

    if (got > 0) {
        frame_prepare(&relay->out, stream == STDOUT_FILENO ? FRAME_STDOUT : FRAME_STDERR,
                      (size_t)got);
        relay->sending = true;
        *unread -= (size_t)got;
    }
    if (got == 0 || *unread == 0)
        close_pipe(relay, stream);
}

static bool send_output(struct relay *relay)
{
    enum progress progress = frame_send(&relay->out, relay->socket_fd);

    relay->sending = progress != FRAME_WHOLE;
    return progress != FRAME_BROKEN;
}

static void reap(struct relay *relay)
{
    struct signalfd_siginfo info;
    int status;

    if (read(relay->child_fd, &info, sizeof(info)) < 0 ||
        waitpid(relay->pid, &status, WNOHANG) <= 0)
        return;
    relay->exited = true;
    relay->status = (uint8_t)(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    close_pipe(relay, STDIN_FILENO);
    /* What it left in the background may hold the pipes for ever; relay only what is in them. */
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        int waiting = 0;

        if (relay->pipes[stream] >= 0)
            ioctl(relay->pipes[stream], FIONREAD, &waiting);
        if ((relay->unread[stream] = (size_t)waiting) == 0)
            close_pipe(relay, stream);
    }
}

/* Waits once, and moves what can be moved. False if the client has gone. */
static bool step(struct relay *relay)
{
    struct pollfd fds[WATCHED] = {
        [STDIN_FILENO] = {relay->in_left ? relay->pipes[STDIN_FILENO] : -1, POLLOUT, 0},
        [STDOUT_FILENO] = {relay->sending ? -1 : relay->pipes[STDOUT_FILENO], POLLIN, 0},
        [STDERR_FILENO] = {relay->sending ? -1 : relay->pipes[STDERR_FILENO], POLLIN, 0},
        [SOCKET] = {relay->socket_fd,
                    (short)(POLLRDHUP | (relay->in_left ? 0 : POLLIN) |
                            (relay->sending ? POLLOUT : 0)),
                    0},
        [CHILD] = {relay->child_fd, POLLIN, 0},
    };

    if (poll(fds, WATCHED, -1) < 0)
        return errno == EINTR;
    if (fds[SOCKET].revents & (POLLRDHUP | POLLHUP | POLLERR))
        return false;
    if (((fds[SOCKET].revents & POLLIN) && !receive_input(relay)) ||
        ((fds[SOCKET].revents & POLLOUT) && !send_output(relay)))
        return false;
    if (fds[STDIN_FILENO].revents)
        feed_command(relay);
    for (int stream = STDERR_FILENO; stream >= STDOUT_FILENO && !relay->sending; stream--) {
        if (fds[stream].revents)
            read_output(relay, stream);
        if (relay->sending && !send_output(relay))
            return false;
    }
    if (fds[CHILD].revents)
        reap(relay);
    return true;
}

static bool has_output(const struct relay *relay)
{
    return relay->sending || relay->pipes[STDOUT_FILENO] >= 0 || relay->pipes[STDERR_FILENO] >= 0;
}

/* Closing with unread input would reset the connection, and lose output that is on its way. */
static void linger(struct relay *relay)
{
    struct pollfd client = {.fd = relay->socket_fd, .events = POLLIN};

    shutdown(relay->socket_fd, SHUT_WR);
    while (poll(&client, 1, LINGER_MS) > 0 &&
           recv(relay->socket_fd, relay->in.bytes, sizeof(relay->in.bytes), 0) > 0)
        continue;
}

void relay_command(int socket_fd, char *const argv[])
{
    static struct relay relay;

    relay.socket_fd = socket_fd;
    start(&relay, argv);
    while (!relay.exited || has_output(&relay)) {
        if (!step(&relay)) {
            kill(-relay.pid, SIGTERM);
            return;
        }
    }
    *frame_payload(&relay.out) = relay.status;
    frame_prepare(&relay.out, FRAME_EXIT, 1);
    for (relay.sending = true; relay.sending;)
        if (!step(&relay))
            return;
    linger(&relay);
}
