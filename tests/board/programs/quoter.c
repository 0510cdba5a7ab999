/* Writes a quote over its standard input, and first tries the ways in which reading one can fail.
 */
#include <stdio.h>
#include <watz.h>

int main(void)
{
    uint8_t nonce[64], evidence[WATZ_QUOTE_MAX];
    const uint32_t nonce_size = fread(nonce, 1, sizeof(nonce), stdin);
    void *outside = (void *)0xfffffff0;
    uint32_t needed = 0, size = 0;

    fprintf(stderr, "%s ", watz_code_slug(watz_quote(nonce, nonce_size, evidence, 9, &needed)));
    fprintf(stderr, "%s ", watz_code_slug(watz_quote(nonce, nonce_size, outside, 999, &size)));
    fprintf(stderr, "%s ", watz_code_slug(watz_quote(nonce, nonce_size, evidence, 999, outside)));
    fprintf(stderr, "%s ", watz_code_slug(watz_abi_quote_read(1, evidence, 999, &size)));
    fprintf(stderr, "%s", watz_code_slug(watz_quote(nonce, nonce_size, evidence, needed, &size)));
    fwrite(evidence, 1, size, stdout);
    return 0;
}
