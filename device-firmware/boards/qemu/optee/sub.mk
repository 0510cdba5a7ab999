# The last two erase blocks of secure flash. watz_provisioning/emulator/flash.py keeps them.
RECORDS_BASE := 0x3f80000

incdirs_ext-y += $(WIRE_INCLUDE_DIRS)
srcs-y += board.c
ifneq ($(CFG_RPMB_FS),y)
srcs-y += flash.c record_log.c records.c
endif
cppflags-flash.c-y += -DRECORDS_BASE=$(RECORDS_BASE)
cflags-remove-y += -Wdeclaration-after-statement -Waggregate-return
