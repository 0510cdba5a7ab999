#include <stdio.h>
#include <watz.h>

int main(void)
{
    watz_secret_data secret;
    const watz_code code = watz_secret_fetch("default", &secret);

    if (code != WATZ_OK) {
        fprintf(stderr, "No secret. %s: %s\n", watz_code_slug(code), watz_code_meaning(code));
        return 1;
    }
    /* Root on the board can read this output, so never print secret.bytes. */
    printf("Received a secret of %zu bytes.\n", secret.size);
    watz_secret_free(&secret);
    return 0;
}
