# Records in RPMB. CFG_RPMB_FS=y selects them.
incdirs_ext-y += $(WIRE_INCLUDE_DIRS)
cflags-remove-y += -Wdeclaration-after-statement -Waggregate-return -Wswitch-default
srcs-y += records.c
