# The host's own mbedTLS may be older than 3.6, so build the few files that the formats use.
set(files aes asn1parse asn1write bignum bignum_core block_cipher constant_time ecdh ecdsa ecp
    ecp_curves gcm hkdf hmac_drbg md platform_util sha256)
list(TRANSFORM files REPLACE ".+" "${MBEDTLS_DIR}/library/\\0.c")
add_library(mbedcrypto STATIC ${files})
target_include_directories(mbedcrypto SYSTEM PUBLIC ${MBEDTLS_DIR}/include)
target_compile_definitions(mbedcrypto PUBLIC
    MBEDTLS_CONFIG_FILE="${CMAKE_CURRENT_SOURCE_DIR}/mbedtls_config.h")

add_executable(wire-runner fields.c runner.c)
target_link_libraries(wire-runner PRIVATE wire)
