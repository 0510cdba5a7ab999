# The attestation PTA, as a folder of OP-TEE's core. Needs TINYCBOR_DIR.
include $(WATZ_FIRMWARE_DIR)/wire/sources.mk

incdirs_ext-y += $(WIRE_INCLUDE_DIRS)
cppflags-y += $(WIRE_DEFINITIONS)
cflags-remove-y += -Wdeclaration-after-statement -Waggregate-return -Wswitch-default

# The bytes of the fleet's root key, with commas between them.
WATZ_FLEET_ROOT ?= 0
cppflags-platform.c-y += -DWATZ_FLEET_ROOT=$(WATZ_FLEET_ROOT)

srcs-y += address_space.c attestation_key.c entry.c floors.c instance.c lease.c pages.c
srcs-y += doctor.c platform.c record.c stop.c volume.c
srcs-y += $(WIRE_WRITER_SOURCES)

# A header that is gone must not stop a build whose dependency files still name it.
$(WATZ_FIRMWARE_DIR)/%.h: ;
