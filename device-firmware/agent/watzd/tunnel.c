#include "agent/watzd/tunnel.h"

#include "agent/files.h"
#include "agent/watzd/child.h"
#include "agent/watzd/store.h"
#include "door/tls.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define MODE "--tunnel"
#define NEWS_FD CHILD_FIRST_FD
#define LOCAL_FD (CHILD_FIRST_FD + 1)
#define BUFFER_SIZE 16384U
/* Bytes that go unacknowledged for this long end the connection, well before a keep-alive would. */
#define DEAD_LINK_MS 60000U

struct order {
    struct broker_address address;
    struct watz_proxy proxy;
};

static void tell(bool has_reached, const char *problem)
{
    struct tunnel_news news = {.has_reached = has_reached};

    snprintf(news.problem, sizeof(news.problem), "%.*s", (int)sizeof(news.problem) - 1, problem);
    write_all(NEWS_FD, WATZ_BYTES(&news, sizeof(news)));
}

static CURLcode dial(CURL *easy, const struct order *order)
{
    const struct broker_address *address = &order->address;
    char url[sizeof("https://[]:65535") + WATZ_HOST_MAX];

    snprintf(url, sizeof(url), strchr(address->host, ':') ? "https://[%s]:%u" : "https://%s:%u",
             address->host, address->port);
    if (!watz_tls_configure(easy, url, BROKER_AUTHORITY_FILE, &order->proxy) ||
        curl_easy_setopt(easy, CURLOPT_CONNECT_ONLY, 1L) ||
        curl_easy_setopt(easy, CURLOPT_SSL_ENABLE_ALPN, 0L) ||
        curl_easy_setopt(easy, CURLOPT_SSLCERT, CERTIFICATE_FILE) ||
        curl_easy_setopt(easy, CURLOPT_SSLKEY, TRANSPORT_KEY_FILE))
        return CURLE_FAILED_INIT;
    return curl_easy_perform(easy);
}

/* Returns CURLE_AGAIN once nothing more has arrived, and CURLE_OK at the end of either side. */
static CURLcode pass_down(CURL *easy)
{
    uint8_t buffer[BUFFER_SIZE];
    CURLcode result;
    size_t size;

    while ((result = curl_easy_recv(easy, buffer, sizeof(buffer), &size)) == CURLE_OK && size > 0 &&
           write_all(LOCAL_FD, WATZ_BYTES(buffer, size)))
        continue;
    return result;
}

static CURLcode pump(CURL *easy, curl_socket_t remote)
{
    uint8_t up[BUFFER_SIZE];
    size_t start = 0, end = 0;
    CURLcode result;

    while ((result = pass_down(easy)) == CURLE_AGAIN) {
        struct pollfd fds[] = {
            {.fd = start < end ? -1 : LOCAL_FD, .events = POLLIN},
            {.fd = remote, .events = start < end ? POLLIN | POLLOUT : POLLIN},
        };
        size_t sent = 0;

        if (poll(fds, 2, -1) < 0 && errno != EINTR)
            return CURLE_UNRECOVERABLE_POLL;
        if (fds[0].revents) {
            const ssize_t got = read(LOCAL_FD, up, sizeof(up));

            if (got <= 0)
                return CURLE_OK;
            start = 0;
            end = (size_t)got;
        }
        if (start < end && (result = curl_easy_send(easy, up + start, end - start, &sent)) &&
            result != CURLE_AGAIN)
            break;
        start += sent;
    }
    return result;
}

static void serve(const struct order *order)
{
    char error[CURL_ERROR_SIZE] = "";
    curl_socket_t remote = CURL_SOCKET_BAD;
    CURL *easy = curl_easy_init();
    CURLcode result = easy ? curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, error) : CURLE_FAILED_INIT;

    if (result == CURLE_OK && (result = dial(easy, order)) == CURLE_OK &&
        (result = curl_easy_getinfo(easy, CURLINFO_ACTIVESOCKET, &remote)) == CURLE_OK) {
        setsockopt(remote, IPPROTO_TCP, TCP_USER_TIMEOUT, &(unsigned){DEAD_LINK_MS},
                   sizeof(unsigned));
        tell(true, "");
        if ((result = pump(easy, remote)) == CURLE_OK)
            return;
    }
    tell(remote != CURL_SOCKET_BAD || result == CURLE_SSL_CONNECT_ERROR ||
             result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CERTPROBLEM,
         error[0] ? error : curl_easy_strerror(result));
}

void tunnel_take_over(int argc, char **argv)
{
    struct order order;

    if (child_take_order(argc, argv, MODE, &order, sizeof(order))) {
        serve(&order);
        _exit(EXIT_SUCCESS);
    }
}

bool tunnel_open(struct tunnel *tunnel, int socket, const struct broker_address *address,
                 const struct watz_proxy *proxy)
{
    int news[2];

    if (pipe2(news, O_CLOEXEC | O_NONBLOCK) < 0)
        return false;

    const pid_t pid = child_fork((const int[]){news[1], socket}, 2);
    if (pid == 0)
        child_become(MODE, WATZ_BYTES(&((struct order){*address, *proxy}), sizeof(struct order)));
    if (!close_after(news[1], pid > 0))
        return close_after(news[0], false);
    *tunnel = (struct tunnel){pid, news[0]};
    return true;
}

bool tunnel_read_news(const struct tunnel *tunnel, struct tunnel_news *news)
{
    if (!tunnel->pid || read(tunnel->news_fd, news, sizeof(*news)) != sizeof(*news))
        return false;
    news->problem[sizeof(news->problem) - 1] = '\0';
    return true;
}

void tunnel_close(struct tunnel *tunnel)
{
    if (!tunnel->pid)
        return;
    kill(tunnel->pid, SIGKILL);
    waitpid(tunnel->pid, NULL, 0);
    close(tunnel->news_fd);
    tunnel->pid = 0;
}
