#include "door/tls.h"

#include <openssl/ssl.h>
#include <string.h>
#include <time.h>

#define CONNECT_TIMEOUT_MS 10000L
#define THIRTY_YEARS_S (30L * 365 * 24 * 3600)

/*
 * A board may have no battery and no time server. A certificate from the future, or one that
 * expired before any fleet existed, shows only that its clock is wrong.
 */
static int excuse_wrong_clock(int is_valid, X509_STORE_CTX *chain)
{
    const int error = X509_STORE_CTX_get_error(chain);
    time_t long_ago = time(NULL) - THIRTY_YEARS_S;

    if (is_valid)
        return is_valid;
    if (error != X509_V_ERR_CERT_NOT_YET_VALID &&
        (error != X509_V_ERR_CERT_HAS_EXPIRED ||
         X509_cmp_time(X509_get0_notAfter(X509_STORE_CTX_get_current_cert(chain)), &long_ago) >= 0))
        return 0;
    X509_STORE_CTX_set_error(chain, X509_V_OK);
    return 1;
}

static CURLcode on_context(CURL *easy, void *context, void *unused)
{
    (void)easy;
    (void)unused;
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, excuse_wrong_clock);
    return CURLE_OK;
}

static bool uses_openssl(void)
{
    const char *library = curl_version_info(CURLVERSION_NOW)->ssl_version;

    return library && strncmp(library, "OpenSSL/", strlen("OpenSSL/")) == 0;
}

static bool configure_proxy(CURL *easy, const struct watz_proxy *proxy)
{
    if (proxy->url[0] && (curl_easy_setopt(easy, CURLOPT_PROXY, proxy->url) ||
                          curl_easy_setopt(easy, CURLOPT_NOPROXY, "")))
        return false;
    return !proxy->user[0] || (!curl_easy_setopt(easy, CURLOPT_PROXYAUTH, CURLAUTH_ANY) &&
                               !curl_easy_setopt(easy, CURLOPT_PROXYUSERNAME, proxy->user) &&
                               !curl_easy_setopt(easy, CURLOPT_PROXYPASSWORD, proxy->password));
}

bool watz_tls_configure(CURL *easy, const char *url, const char *authority,
                        const struct watz_proxy *proxy)
{
    /* Drops the system's authorities. A TLS library that has no such folder refuses the option. */
    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    return !curl_easy_setopt(easy, CURLOPT_URL, url) &&
           !curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "https") &&
           !curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 0L) &&
           !curl_easy_setopt(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2) &&
           !curl_easy_setopt(easy, CURLOPT_CAINFO, authority) &&
           (!uses_openssl() || !curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, on_context)) &&
           !curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, CONNECT_TIMEOUT_MS) &&
           !curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L) &&
           /* Otherwise a stop would wait for a slow name lookup. */
           !curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L) &&
           (!proxy || configure_proxy(easy, proxy));
}
