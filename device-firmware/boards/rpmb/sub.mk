# Records in RPMB. A board adds this folder to CORE_EXT_SUBDIRS, and sets CFG_RPMB_FS=y.
incdirs_ext-y += $(WIRE_INCLUDE_DIRS)
cflags-remove-y += -Wdeclaration-after-statement -Waggregate-return -Wswitch-default
srcs-y += records.c
