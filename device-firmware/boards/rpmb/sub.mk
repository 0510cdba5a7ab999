# Records in RPMB. CFG_RPMB_FS=y selects them.
incdirs_ext-y += $(WIRE_INCLUDE_DIRS)
cflags-remove-y += -Wdeclaration-after-statement -Waggregate-return -Wswitch-default
srcs-y += records.c
# A development board has no RPMB key, and keeps them with Linux, which can rewind them.
cppflags-y += -DRECORD_FS=$(if $(filter y,$(CFG_RPMB_FS)),rpmb_fs_ops,ree_fs_ops)
