incdirs_ext-y += $(WATZ_FIRMWARE_DIR)
srcs-y += board.c
cflags-remove-y += -Waggregate-return
