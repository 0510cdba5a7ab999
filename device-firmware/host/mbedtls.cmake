# The host's own mbedTLS may be older than 3.6, so build the few files that we need.
set(files aes aesce aesni asn1parse asn1write bignum bignum_core block_cipher constant_time ecdh
    ecdsa ecp ecp_curves gcm hkdf hmac_drbg md platform_util sha256
    # For the host build of watzd.
    base64 oid pem pk pk_ecc pk_wrap pkparse pkwrite x509 x509_create x509write x509write_csr)
list(TRANSFORM files REPLACE ".+" "${MBEDTLS_DIR}/library/\\0.c")
add_library(mbedcrypto STATIC ${files})
target_include_directories(mbedcrypto SYSTEM PUBLIC ${MBEDTLS_DIR}/include)
target_compile_definitions(mbedcrypto PUBLIC
    MBEDTLS_CONFIG_FILE="${CMAKE_CURRENT_LIST_DIR}/mbedtls_config.h")
