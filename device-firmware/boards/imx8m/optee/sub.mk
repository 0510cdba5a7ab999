incdirs_ext-y += $(WIRE_INCLUDE_DIRS)
cppflags-y += -DBOARD_NAME=\"$(WATZ_BOARD_NAME)\" -DLINUX_BUS_MASTERS=$(LINUX_BUS_MASTERS)ULL
cflags-remove-y += -Wdeclaration-after-statement -Waggregate-return
srcs-y += board.c protection.c
