/* tinycbor includes this when CBOR_EXTERNAL_CFG is defined. It lets tinycbor build in OP-TEE. */
#ifndef WATZ_WIRE_CBOR_CFG_H
#define WATZ_WIRE_CBOR_CFG_H

/* OP-TEE has no math.h. */
#ifndef CBOR_NO_FLOATING_POINT
#define CBOR_NO_FLOATING_POINT
#endif

/* OP-TEE defines a macro of this name, and tinycbor uses it as an attribute. */
#undef fallthrough

#endif
