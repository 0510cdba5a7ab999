/*
 * An HTTPS server on the pre-opened listening socket. Its secret is a certificate and its key, in
 * PEM. `GET /N` gives the numbers below N, one a line.
 */
#include <mbedtls/psa_util.h>
#include <mbedtls/ssl.h>
#include <psa/crypto.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
#include <watz.h>

/* After the standard streams and the volume. */
#define LISTENER 4

static mbedtls_ssl_config settings;

psa_status_t mbedtls_psa_external_get_random(mbedtls_psa_external_random_context_t *context,
                                             uint8_t *output, size_t size, size_t *length)
{
    (void)context;
    arc4random_buf(output, size);
    *length = size;
    return PSA_SUCCESS;
}

static void require(int error, const char *step)
{
    if (error != 0) {
        fprintf(stderr, "https: %s failed with %d\n", step, error);
        exit(EXIT_FAILURE);
    }
}

/* With the NUL that mbedTLS expects after PEM. */
static uint8_t *fetch_pem(size_t *size)
{
    watz_secret_data pem;
    const watz_code code = watz_secret_fetch("default", &pem);

    if (code != WATZ_OK) {
        fprintf(stderr, "https: no key: %s\n", watz_code_slug(code));
        exit(EXIT_FAILURE);
    }
    *size = pem.size + 1;
    return pem.bytes;
}

static void configure(void)
{
    static mbedtls_x509_crt certificate;
    static mbedtls_pk_context key;
    size_t size;
    uint8_t *pem = fetch_pem(&size);

    mbedtls_x509_crt_init(&certificate);
    mbedtls_pk_init(&key);
    mbedtls_ssl_config_init(&settings);
    require(psa_crypto_init(), "starting mbedTLS");
    require(mbedtls_x509_crt_parse(&certificate, pem, size), "reading the certificate");
    require(mbedtls_pk_parse_key(&key, pem, size, NULL, 0, mbedtls_psa_get_random, NULL),
            "reading the key");
    free(pem);
    require(mbedtls_ssl_config_defaults(&settings, MBEDTLS_SSL_IS_SERVER,
                                        MBEDTLS_SSL_TRANSPORT_STREAM, MBEDTLS_SSL_PRESET_DEFAULT),
            "setting the defaults");
    mbedtls_ssl_conf_rng(&settings, mbedtls_psa_get_random, NULL);
    require(mbedtls_ssl_conf_own_cert(&settings, &certificate, &key), "setting the key");
}

static int send_bytes(void *connection, const unsigned char *data, size_t size)
{
    return (int)send(*(int *)connection, data, size, 0);
}

static int receive_bytes(void *connection, unsigned char *data, size_t size)
{
    return (int)recv(*(int *)connection, data, size, 0);
}

static int read_request(mbedtls_ssl_context *tls, char *request, size_t capacity)
{
    for (size_t size = 0; size + 1 < capacity;) {
        const int count = mbedtls_ssl_read(tls, (uint8_t *)request + size, capacity - 1 - size);

        if (count <= 0)
            return count ? count : MBEDTLS_ERR_SSL_CONN_EOF;
        size += (size_t)count;
        request[size] = '\0';
        if (strstr(request, "\r\n\r\n"))
            return 0;
    }
    return MBEDTLS_ERR_SSL_BUFFER_TOO_SMALL;
}

static int write_text(mbedtls_ssl_context *tls, const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        const int count = mbedtls_ssl_write(tls, (const uint8_t *)text, left);

        if (count < 0)
            return count;
        text += count;
        left -= (size_t)count;
    }
    return 0;
}

static int respond(mbedtls_ssl_context *tls, const char *request)
{
    static const char route[] = "GET /";
    char *end = NULL;
    const long count =
        strncmp(request, route, strlen(route)) == 0 ? strtol(request + strlen(route), &end, 10) : 0;

    if (count <= 0 || *end != ' ')
        return write_text(tls, "HTTP/1.0 404 Not Found\r\n\r\n");

    int error = write_text(tls, "HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\n\r\n");
    for (long next = 0; next < count && !error;) {
        char lines[16384];

        for (size_t size = 0; next < count && size < sizeof(lines) - 16;)
            size += (size_t)sprintf(lines + size, "%ld\n", next++);
        error = write_text(tls, lines);
    }
    return error;
}

static int serve(int connection)
{
    mbedtls_ssl_context tls;
    char request[4096];

    mbedtls_ssl_init(&tls);
    require(mbedtls_ssl_setup(&tls, &settings), "starting a session");
    mbedtls_ssl_set_bio(&tls, &connection, send_bytes, receive_bytes, NULL);

    int error = read_request(&tls, request, sizeof(request));
    if (!error)
        error = respond(&tls, request);
    if (!error)
        error = mbedtls_ssl_close_notify(&tls);
    mbedtls_ssl_free(&tls);
    return error;
}

int main(void)
{
    configure();
    puts("listening");
    fflush(stdout);
    for (;;) {
        const int connection = accept(LISTENER, NULL, NULL);

        require(connection < 0, "accept");
        const int error = serve(connection);
        if (error)
            fprintf(stderr, "https: a connection failed with %d\n", error);
        close(connection);
    }
}
