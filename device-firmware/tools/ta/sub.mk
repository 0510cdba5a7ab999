include ../../wire/sources.mk

global-incdirs_ext-y += $(WIRE_INCLUDE_DIRS)
global-cppflags-y += -DTA_UUID_END=0x$(TA_UUID_END)
cflags-remove-y += -Wdeclaration-after-statement -Waggregate-return -Wswitch-default
srcs-y += entry.c $(TA_SOURCES)
