# The wire formats for OP-TEE's make rules, by absolute path. Needs TINYCBOR_DIR.
WIRE_DIR := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))

WIRE_INCLUDE_DIRS := $(abspath $(WIRE_DIR)/.. $(WIRE_DIR)/../../wasi-ra-sdk/include) \
	$(TINYCBOR_DIR)/src $(WIRE_DIR)/tinycbor
WIRE_DEFINITIONS := -DCBOR_EXTERNAL_CFG

WIRE_WRITER_SOURCES := $(TINYCBOR_DIR)/src/cborencoder.c \
	$(addprefix $(WIRE_DIR)/,cose_write.c evidence.c identity.c standing.c writer.c)
WIRE_RUNTIME_SOURCES := $(TINYCBOR_DIR)/src/cborparser.c \
	$(addprefix $(WIRE_DIR)/,attester.c bundle.c cose_read.c key_list.c launch.c manifest.c \
		publication.c reader.c signed_time.c)
