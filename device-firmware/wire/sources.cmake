# The wire formats, in groups. Set TINYCBOR_DIR to tinycbor's checkout before including this.
set(_wire ${CMAKE_CURRENT_LIST_DIR})

set(WATZ_WIRE_INCLUDE_DIRS ${_wire}/.. ${_wire}/../../wasi-ra-sdk/include)
set(WATZ_TINYCBOR_INCLUDE_DIRS ${TINYCBOR_DIR}/src ${_wire}/tinycbor)
set(WATZ_TINYCBOR_DEFINITIONS CBOR_EXTERNAL_CFG)
set(WATZ_TINYCBOR_SOURCES ${TINYCBOR_DIR}/src/cborencoder.c ${TINYCBOR_DIR}/src/cborparser.c)

# All that the PTA links, with cborencoder.c and watz_sha256(). The other groups need it too.
set(WATZ_WIRE_WRITER_SOURCES
    ${_wire}/cose_write.c ${_wire}/evidence.c ${_wire}/identity.c ${_wire}/standing.c
    ${_wire}/writer.c)

set(WATZ_WIRE_RUNTIME_SOURCES
    ${_wire}/attester.c ${_wire}/bundle.c ${_wire}/cose_read.c ${_wire}/key_list.c
    ${_wire}/launch.c ${_wire}/manifest.c ${_wire}/publication.c ${_wire}/reader.c
    ${_wire}/signed_time.c)

set(WATZ_WIRE_AGENT_SOURCES ${_wire}/desired.c ${_wire}/enrolment.c ${_wire}/mqtt.c)

# crypto.h on mbedTLS. The TA takes the first, and has its own form of the second.
set(WATZ_WIRE_P256_SOURCES ${_wire}/mbedtls/p256.c)
set(WATZ_WIRE_SYMMETRIC_SOURCES ${_wire}/mbedtls/symmetric.c)
