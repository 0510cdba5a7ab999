#include "agent/watzd/transport_key.h"

#include "agent/files.h"
#include "agent/watzd/store.h"

#include <err.h>
#include <mbedtls/pk.h>
#include <mbedtls/x509_csr.h>
#include <stdio.h>

#define KEY_PEM_MAX 512U

static int draw(void *unused, unsigned char *out, size_t size)
{
    (void)unused;
    return watz_random(out, size) == WATZ_OK ? 0 : MBEDTLS_ERR_ECP_RANDOM_FAILED;
}

static bool load(mbedtls_pk_context *key)
{
    struct watz_bytes pem;

    if (!file_read(TRANSPORT_KEY_FILE, KEY_PEM_MAX, &pem))
        return false;

    /* mbedTLS takes the input for PEM only if its size counts the NUL. */
    int error = mbedtls_pk_parse_key(key, pem.data, pem.size + 1, NULL, 0, draw, NULL);
    watz_wipe((void *)pem.data, pem.size);
    file_free(pem);
    return !error;
}

static bool create(mbedtls_pk_context *key)
{
    unsigned char pem[KEY_PEM_MAX];

    mbedtls_pk_free(key);
    mbedtls_pk_init(key);

    bool done = !mbedtls_pk_setup(key, mbedtls_pk_info_from_type(MBEDTLS_PK_ECKEY)) &&
                !mbedtls_ecp_gen_key(MBEDTLS_ECP_DP_SECP256R1, mbedtls_pk_ec(*key), draw, NULL) &&
                !mbedtls_pk_write_key_pem(key, pem, sizeof(pem));
    if (done && !(done = file_write(TRANSPORT_KEY_FILE, watz_text((char *)pem))))
        warn("cannot write " TRANSPORT_KEY_FILE);
    watz_wipe(pem, sizeof(pem));
    return done;
}

bool transport_key_request(const char *device_id, uint8_t buffer[CERTIFICATE_REQUEST_MAX],
                           struct watz_bytes *request)
{
    char subject[sizeof("CN=") + 2 * WATZ_DEVICE_ID_SIZE];
    mbedtls_x509write_csr writer;
    mbedtls_pk_context key;
    int size = 0;

    snprintf(subject, sizeof(subject), "CN=%s", device_id);
    mbedtls_pk_init(&key);
    mbedtls_x509write_csr_init(&writer);
    mbedtls_x509write_csr_set_key(&writer, &key);
    mbedtls_x509write_csr_set_md_alg(&writer, MBEDTLS_MD_SHA256);
    if ((load(&key) || create(&key)) && !mbedtls_x509write_csr_set_subject_name(&writer, subject))
        size = mbedtls_x509write_csr_der(&writer, buffer, CERTIFICATE_REQUEST_MAX, draw, NULL);
    mbedtls_x509write_csr_free(&writer);
    mbedtls_pk_free(&key);
    /* mbedTLS writes DER at the end of the buffer. */
    if (size > 0)
        *request = WATZ_BYTES(buffer + CERTIFICATE_REQUEST_MAX - size, (size_t)size);
    return size > 0;
}
