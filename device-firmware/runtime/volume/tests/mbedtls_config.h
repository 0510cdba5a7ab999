/* No more of mbedTLS than the volume needs, with the CPU's AES where there is one. */
#define MBEDTLS_AES_C
#define MBEDTLS_AESNI_C
#define MBEDTLS_GCM_C
#define MBEDTLS_HAVE_ASM
#define MBEDTLS_SHA256_C
